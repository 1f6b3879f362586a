"""A model's key speaks only for its own models."""

from forecast_ledger.records.refusals import Faults, Forbidden


def hold_to_models(rows: list[object], models: list[str], *, first: int = 0) -> None:
    """Fills in a key's only model, and refuses others. That outranks any fault in the rows."""
    faults, allowed = Faults(Forbidden), set(models)
    for number, row in enumerate(rows, first):
        if not isinstance(row, dict):
            continue
        model = row.get("model")
        if model is None and len(models) == 1:
            row["model"] = models[0]
        elif isinstance(model, str) and model not in allowed:
            names = ", ".join(f"'{name}'" for name in models[:10])
            message = f"This key does not speak for that model. Send forecasts by {names}."
            faults.add(number, "model", "wrong_model", message)
    faults.refuse_if_any()
