"""Short ways to write studies of quantities."""

from tests.support.studies import forecast

LEVELS = [0.1, 0.25, 0.5, 0.75, 0.9]
HUB_LEVELS = [0.01, 0.025, *(n / 20 for n in range(1, 20)), 0.975, 0.99]
PRIMARY = {"quantile": "wis", "sample": "crps", "point": "squared_error"}
FIELDS = {"quantile": "quantiles", "sample": "samples", "point": "value"}


def value(kind, numbers, levels=LEVELS):
    """The field of a forecast that holds some numbers. A point takes their middle one."""
    if kind == "quantile":
        return {"quantiles": dict(zip(map(str, levels), numbers, strict=True))}
    return {"samples": list(numbers)} if kind == "sample" else {"value": numbers[len(numbers) // 2]}


def stating(kind, event, model, numbers, levels=LEVELS, **fields):
    return forecast(event, model, None, **value(kind, numbers, levels), **fields)


def terms(kind, plan=None, **fields):
    """The plan and the other fields of a study, as `Study` and `registration` take them."""
    fields = {"kind": kind, **({"levels": LEVELS} if kind == "quantile" else {}), **fields}
    benchmark = {"kind": "constant", **value(kind, [12, 18, 22, 24, 30])}
    return {
        "plan": {"primary_score": PRIMARY[kind], "benchmark": benchmark, **(plan or {})},
        **fields,
    }
