"""`forecast-ledger verify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from forecast_ledger.cli.evidence import FILE, evidence_options, read_kept, read_roots, read_sent
from forecast_ledger.cli.printing import clean_exit, print_json, print_text
from forecast_ledger.cli.queries import QueryCommand

if TYPE_CHECKING:
    from forecast_ledger.records.results.verification import Verification


@click.command("verify", cls=QueryCommand, records=["asked.queries.View"])
@click.argument("export", type=click.File("rb"))
@click.option(
    "--key",
    "keys",
    required=True,
    multiple=True,
    metavar="VERIFIER_KEY",
    help="The study's log.verifier_key. Repeat it for checkpoints signed by an earlier key.",
)
@click.option(
    "--sent",
    type=(FILE, FILE),
    multiple=True,
    metavar="RECEIPT FORECASTS",
    help="Check that a JSON receipt covers exactly this JSON request body. May be repeated.",
)
@click.option("--sent-as", metavar="MODEL", help="The model of rows in --sent that leave it out.")
@click.option("--not-before", metavar="TIME", help="Refuse an export of an earlier instant.")
@evidence_options
def command(
    export: BinaryIO,
    keys: tuple[str, ...],
    sent: tuple[tuple[Path, Path], ...],
    sent_as: str | None,
    not_before: str | None,
    kept_files: tuple[Path, ...],
    root_files: tuple[Path, ...],
    format: str,
    **asked: Any,
) -> None:
    """Check an export and recompute its leaderboard, offline.

    It exits with 0 only if the export is intact and agrees with everything that you kept.

    \b
    Examples:
      forecast-ledger verify rain.jsonl --key "$KEY"
      forecast-ledger verify rain.jsonl --key "$KEY" --checkpoint june.checkpoint --plan 2
    """
    from datetime import UTC, datetime

    from forecast_ledger.present import terminal
    from forecast_ledger.present.sections import board, trading
    from forecast_ledger.proofs.notes import VerifierKey
    from forecast_ledger.records.asked.queries import View
    from forecast_ledger.records.log import Unsound
    from forecast_ledger.records.results.verification import Verification
    from forecast_ledger.records.times import parse_instant
    from forecast_ledger.records.validation import validate
    from forecast_ledger.verify.exports import verify

    try:
        earliest = None if not_before is None else parse_instant(not_before)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--not-before") from None
    with clean_exit():
        view = validate(View, asked)
        try:
            trusted = [VerifierKey.parse(key) for key in keys]
            kept = read_kept(kept_files, trusted) + [read_sent(*pair, sent_as) for pair in sent]
            result = verify(
                export,
                trusted,
                now=datetime.now(UTC),
                view=view,
                kept=kept,
                roots=read_roots(root_files),
                not_before=earliest,
            )
        except Unsound as unsound:
            result = Verification(ok=False, problems=[unsound.finding])

    if format == "json":
        print_json(result.model_dump_json(indent=2))
    else:
        print_text("\n".join(_summary(result)))
        if result.leaderboard:
            print_text(f"\n{terminal.text(board.document(result.leaderboard))}")
        if result.decisions:
            print_text(f"\n{terminal.text(trading.document(result.decisions))}")
    if not result.ok:
        raise click.exceptions.Exit(1)


def _summary(result: "Verification") -> Iterator[str]:
    from forecast_ledger.records.times import format_instant

    export, timeliness = result.export, result.timeliness
    if export is None or timeliness is None:
        yield "NOT VERIFIED"
        yield from (f"  {problem}" for problem in result.problems)
        return
    yield f"VERIFIED: study {export.study}, as it stood at {format_instant(export.at)}"
    yield f"  Log:        {export.origin}"
    yield f"  Entries:    {export.size:,}, with root {export.root}"
    yield f"  Forecasts:  {export.opened:,} opened, {export.sealed:,} sealed"
    alone = "nothing that you kept, so this shows one sound history, not that it is the only one"
    yield f"  Checked by: {', '.join(export.kept) or alone}"
    if not timeliness.timestamps:
        yield "  Timestamps: none, so every time in it is the operator's word"
    elif not timeliness.checked:
        yield f"  Timestamps: {timeliness.timestamps:,}, not checked: give --timestamp-root"
    else:
        yield (
            f"  Timestamps: {timeliness.proven:,} of {timeliness.scored:,} scored forecasts are "
            "proven to predate their deadline"
        )
    yield from (f"  Note:       {warning.message}" for warning in result.warnings)
