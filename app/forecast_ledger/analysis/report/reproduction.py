"""The commands that recompute a report's board from an export, offline."""

import shlex

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.reports import Reproduction
from forecast_ledger.records.times import format_instant


def from_log(scope: Scope, checkpoint: str | None, verifier_key: str) -> Reproduction:
    """`checkpoint` is of the scope's own entries. The commands expect it in STUDY.checkpoint."""
    snapshot, study = scope.snapshot, scope.snapshot.study.id
    view = scope.parameters
    view |= {"position": [str(snapshot.position)], "at": [format_instant(snapshot.at)]}
    verify = ["forecast-ledger", "verify", f"{study}.jsonl", "--key", verifier_key]
    verify += ["--checkpoint", f"{study}.checkpoint"] if checkpoint else []
    for name, values in view.items():
        verify += [word for value in values for word in (f"--{name.replace('_', '-')}", value)]
    verify += ["--exploratory"] if scope.view.exploratory else []
    return Reproduction(
        checkpoint=checkpoint,
        verifier_key=verifier_key,
        commands=[f"forecast-ledger export {study}", shlex.join(verify)],
    )
