"""The options of `score` and `import`: where things are in the files, and how they are scored."""

from pathlib import Path
from typing import Any

import click

from forecast_ledger.cli.connecting import options
from forecast_ledger.cli.reading_options import option_group, reading_options
from forecast_ledger.records.scores import SCORES


def _takes(metavar: str, help: str, **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **settings}


def _choice(choices: list[str], help: str) -> dict[str, Any]:
    return {"type": click.Choice(choices), "help": help}


def _flag(help: str) -> dict[str, Any]:
    return {"is_flag": True, "default": None, "help": help}


def _clip(text: str) -> float | str:
    try:
        return text if text == "none" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number, such as 1e-6, or none.") from None


_PATH = click.Path(exists=True, allow_dash=True, path_type=Path)
_LAYOUT = {
    "--outcome": _takes(
        "COLUMN|SQL", "What happened: a column, one for each label, or 'mm > 0.2'."
    ),
    "--void": _takes("VALUE", "Void the events with this outcome, such as ties.", multiple=True),
    "--events": _takes(
        "FILE", "A second table, of times and outcomes, joined by --id.", type=_PATH
    ),
    "--time": _takes("COLUMN", "The origin: when the event closed to forecasts."),
    "--horizon": _takes("DURATION", "How long after the origin an outcome is due, such as P1D."),
    "--resolves": _takes("COLUMN", "When each outcome is due, in place of --horizon."),
    "--models": _takes("A,B", "The models to read.  [default: all, if that is plain]"),
    "--id": _takes("COLUMN,...", "What tells one event from another.  [default: the time]"),
    "--model": _takes("COLUMN", "In a long table: whose forecast the row is."),
    "--probability": _takes("COLUMN", "In a long table: the forecast."),
    "--issued": _takes("COLUMN", "When each forecast was made, if there are updates."),
    "--labels": _takes("A,B,C", "The outcomes, if not yes and no. Columns are MODEL_LABEL."),
    "--label": _takes("COLUMN", "If each outcome has a row: which one the row is about."),
    "--columns": _takes("MODEL=A,B,C", "A model's column for each label.", multiple=True),
    "--odds": _flag("Read decimal odds, and remove their margin."),
    "--exact-names": _flag("Models whose names differ only in case or spacing are different."),
    "--ordinal": _flag("The labels are in order."),
    "--kind": _choice(["quantile", "sample", "point"], "The forecasts are of a quantity."),
    "--value": _takes("COLUMN", "In a long table of quantities: the forecast."),
    "--level": _takes("COLUMN", "If each quantile has a row: its level."),
    "--sample": _takes("COLUMN", "If each draw has a row: its number."),
    "--weight": _takes("COLUMN|SQL", "Each event's weight."),
    "--question": _takes("COLUMN", "Each event's question."),
    "--tags": _takes("COLUMN,...", "Columns to keep as tags."),
    "--covariates": _takes("COLUMN,...", "Columns to keep as covariates."),
    "--where": _takes("COLUMN=A,B|SQL", "Only these rows; or != for the rest.", multiple=True),
    "--round": _takes("ID", "In a hub: only this round, with all its tasks.", multiple=True),
    "--output-type": _choice(
        ["pmf", "cdf", "quantile", "sample", "mean", "median"], "In a hub: the rows to read."
    ),
    "--market": _flag("In ForecastBench files: add the markets' prices as the model `market`."),
    "--model-id": _takes("ID", "The id to give the files' one model."),
    "--model-version": _takes("TEXT", "The version of every forecast's model."),
    "--data-version": _takes("TEXT", "The version of every forecast's data."),
}
_PLAN = {
    "--score": _choice(list(SCORES), "The score that ranks.  [default: brier, or the kind's own]"),
    "--benchmark": _takes(
        "WHAT",
        "uniform, base-rate, persistence, a number, A=0.2,B=0.8, or a model.  "
        "[default: uniform; for a quantity, none]",
    ),
    "--base-rate-window": _takes("N", "Use only the latest N outcomes.", type=int),
    "--base-rate-by": _takes("TAG", "Keep a base rate or a series for each value of this tag."),
    "--clip": _takes(
        "P", "For log loss, hold probabilities within P of 0 and 1.  [default: none]", type=_clip
    ),
    "--transform": _choice(["none", "log1p", "sqrt"], "Score a quantity on this scale."),
    "--brier-scale": _choice(["half", "sum", "mean"], "[default: half if binary, else sum]"),
    "--log-base": _choice(["e", "2"], "[default: e]"),
    "--matching": _choice(
        ["intersection", "benchmark_fill", "pairwise"], "[default: intersection]"
    ),
    "--min-coverage": _takes("SHARE", "The least to be ranked.  [default: 0.8]", type=float),
    "--timing": _choice(
        ["at_origin", "time_averaged"],
        "Score the last forecasts, or every update while it stood.  [default: at_origin]",
    ),
    "--lead-time": _takes("DURATION", "Score the forecasts that stood this long before closing."),
    "--max-age": _takes("DURATION", "A forecast older than this counts as missing."),
    "--period": _takes("DURATION", "Origins within one are a step for verdicts.  [default: P1D]"),
    "--alpha": _takes("LEVEL", "The level of tests and intervals.  [default: 0.05]", type=float),
}

history_options = options(
    click.argument("files", nargs=-1, required=True, type=_PATH),
    option_group("layout", _LAYOUT),
    option_group("plan", _PLAN),
    reading_options,
)
"""Passes `files`, and the dicts `layout`, `plan` and `reading` of the options that were given."""
