"""`forecast-ledger import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli import printing
from forecast_ledger.cli.connecting import connect, connection_options
from forecast_ledger.cli.files.advice import Quotable, reading_files
from forecast_ledger.cli.files.options import history_options

if TYPE_CHECKING:
    from forecast_ledger.client import Client
    from forecast_ledger.records.sent.studies import StudyCreate


@click.command("import", cls=Quotable)
@click.argument("study")
@history_options
@click.option("--create", is_flag=True, help="Register a retrospective study, with the plan above.")
@click.option("--update", is_flag=True, help="Send forecasts that differ from the stored ones.")
@click.option("--correct", metavar="REASON", help="Correct outcomes that differ from the stored.")
@click.option("--dry-run", is_flag=True, help="Check everything and store nothing.")
@printing.format_option
@connection_options
def command(
    study: str,
    files: tuple[Path, ...],
    layout: dict[str, Any],
    plan: dict[str, Any],
    reading: dict[str, Any],
    create: bool,
    update: bool,
    correct: str | None,
    dry_run: bool,
    format: printing.Format,
) -> None:
    """Load a table, a hubverse hub or ForecastBench files into a study.

    It reads what `score` reads. Everything is checked before anything is stored, and only what
    the study lacks is sent, so the same command resumes an import or adds new rows. A hubverse or
    ForecastBench forecast file alone is a model's submission.

    \b
    Examples:
      forecast-ledger import rain rain.csv --create --outcome obs --time date --horizon P1D
      forecast-ledger import flu FluSight-forecast-hub --create --score rps
      forecast-ledger import flu 2027-01-09-team-model.csv --model-version 2.1
    """
    from forecast_ledger.cli.files.loading import Import
    from forecast_ledger.importers.options import read_history, registration

    if plan and not create:
        option = "--" + min(plan).replace("_", "-")
        raise click.UsageError(f"A study's plan is locked, so {option} needs --create.")
    with connect() as client:
        stored = _find(client, study, create=create)
        usual = {} if stored and stored.live else {"timezone": "UTC"}
        if stored and stored.outcome_form == "number":
            usual["kind"] = stored.kind
        with reading_files() as progress:
            history, _ = read_history(files, usual | reading | layout | plan, progress)
        if stored and stored.levels and history.output_type:
            history = history.at_levels(stored.levels)
        for remark in history.notes:
            printing.note(remark)
        target = registration(study, history, plan) if create or not stored else stored
        if create and stored:
            client.register_study(target)  # It stores nothing, and refuses another plan.
        job = Import(client, target, stored is not None, history, update, correct)
        counts, notes = job.run(dry_run=dry_run)
    for remark in notes:
        printing.note(remark)
    _print(study, counts, history.notes + notes, dry_run=dry_run, format=format)


def _find(client: "Client", study: str, *, create: bool) -> "StudyCreate | None":
    from forecast_ledger.records.refusals import NotFound
    from forecast_ledger.records.sent.studies import Study, StudyCreate

    try:
        found = client.get_study(study)
    except NotFound as refusal:
        if create:
            return None
        raise NotFound(f"{refusal.detail} To register it for this import, add --create.") from None
    fields = {name: getattr(found, name) for name in Study.model_fields}
    plan = found.plan.model_dump(exclude={"number", "position", "locked_at"})
    return StudyCreate.model_validate({**fields, "plan": plan})


def _print(
    study: str,
    counts: dict[str, dict[str, int]],
    notes: list[str],
    *,
    dry_run: bool,
    format: printing.Format,
) -> None:
    import json

    from forecast_ledger.present.terminal import grid

    columns: dict[str, list[Any]] = {"rows": list(counts)}
    columns |= {name: [of[name] for of in counts.values()] for name in ("new", "already_there")}
    if format == "json":
        summary = {"study": study, "dry_run": dry_run, **counts, "notes": notes}
        printing.print_json(json.dumps(summary, indent=2))
    elif format == "csv":
        printing.print_csv([columns])
    else:
        done = f"Checked for {study}, and stored nothing" if dry_run else f"Imported into {study}"
        printing.print_text(f"{done}.\n\n{grid(columns)}")
