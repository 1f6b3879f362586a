"""`forecast-ledger audit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.evidence import evidence_options, read_kept, read_roots
from forecast_ledger.cli.operating import existing_ledger, load_settings
from forecast_ledger.cli.printing import print_json, print_text

if TYPE_CHECKING:
    from forecast_ledger.records.results.verification import Audit


@click.command("audit")
@click.argument("studies", nargs=-1, metavar="[STUDY]...")
@evidence_options
def command(
    studies: tuple[str, ...],
    kept_files: tuple[Path, ...],
    root_files: tuple[Path, ...],
    format: str,
) -> None:
    """Check the database's rows against the log, for an operator.

    Run it with the server's settings. It only reads, so the server may keep running. It exits
    with 0 only if every study named, or else every study, is intact.

    \b
    Examples:
      forecast-ledger audit
      forecast-ledger audit rain --checkpoint june.checkpoint --format json
    """
    from forecast_ledger.records.log import CannotSign, Finding, Unsound
    from forecast_ledger.records.results.verification import Audit
    from forecast_ledger.store.auditing import audit_study, renamed_logs, studies_to_audit

    if kept_files and len(studies) != 1:
        raise click.UsageError("Name the one study that the checkpoints and receipts are of.")
    settings, problems, results = load_settings(), [], []
    with existing_ledger(settings) as (database, signer):
        known = studies_to_audit(database, signer)
        if unknown := [study for study in studies if study not in known]:
            raise click.ClickException(f"There is no study {unknown[0]!r}. Check the id.")
        try:
            signer.key.private_key()
        except CannotSign as refusal:
            problems.append(Finding(code="wrong_key", position=None, message=refusal.detail))
        problems += renamed_logs(signer, studies)
        try:
            kept = read_kept(kept_files, signer.verifier_keys(studies[0])) if kept_files else []
            roots = [*read_roots(root_files), *settings.authority_roots()]
        except Unsound as unsound:
            problems.append(unsound.finding)
        else:
            for study in studies or known:
                results.append(audit_study(database, signer, study, kept=kept, roots=roots))

    ok = not problems and all(result.ok for result in results)
    audit = Audit(ok=ok, problems=problems, studies=results)
    if format == "json":
        print_json(audit.model_dump_json(indent=2))
    else:
        print_text("\n".join(_summary(audit)))
    if not ok:
        raise click.exceptions.Exit(1)


def _summary(audit: "Audit") -> Iterator[str]:
    yield from map(str, audit.problems)
    for study in audit.studies:
        if study.ok:
            yield (
                f"{study.study}: intact. Entries: {study.size:,}, of which signed: "
                f"{study.signed:,}. Timestamps: {study.timestamps:,}."
            )
        else:
            yield f"{study.study}: NOT INTACT"
            yield from (f"  {problem}" for problem in study.problems)
    if audit.ok and not audit.studies:
        yield "The ledger has no studies."
