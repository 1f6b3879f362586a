"""What a board rests on: who was missing, where the forecasts came from, and their weights."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.report.cuts import Cuts
from forecast_ledger.analysis.report.summaries import commonest, occurrences, senders, spread
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.listings import OriginRow
from forecast_ledger.records.results.reports import Provenance, Weights
from forecast_ledger.records.times import from_micros

GAPS_SHOWN, MISSING_SHOWN, PROVENANCES_SHOWN = 10, 10, 250

Role = Literal["ranked", "benchmark", "pool_member"]


def gaps(panel: Panel, cuts: Cuts) -> list[OriginRow]:
    """The first few origins of each state, leaving out those scored with nobody missing."""
    filled = panel.scored & ~panel.matched("intersection")
    rows: list[OriginRow] = []
    for state, mask in (panel.states | {"scored": filled}).items():
        events = np.flatnonzero(mask)
        cuts.note(f"gaps.{state}", GAPS_SHOWN, len(events), f"origins?state={state}")
        events = events[:GAPS_SHOWN]
        lacking = panel.missing_at(events, [*panel.benchmarks, *panel.ranked])
        for event, missing in zip(events.tolist(), lacking, strict=True):
            reasons = (why for why, applies in panel.origins.exclusions.items() if applies[event])
            row = OriginRow(
                event=panel.scope.snapshot.ledger.events.ids[event],
                origin=from_micros(panel.origins.times[event]),
                state=state,
                excluded_by=next(reasons, None),
                missing=missing,
            )
            rows.append(row)
    named = sum(len(row.missing) for row in rows)
    for row in rows:
        del row.missing[MISSING_SHOWN:]
    cuts.note("gaps.missing", sum(len(row.missing) for row in rows), named, "origins")
    return rows


def provenance(panel: Panel, ranked: Sequence[str], cuts: Cuts) -> list[Provenance]:
    """`ranked` is in the board's order. Only scored origins are read, so nothing sealed is."""
    sources = cuts.first("provenance", list(_sources(panel, ranked)), PROVENANCES_SHOWN, "losses")
    return [
        _provenance(panel, model, role, panel.forecasters.track(name).where(panel.scored))
        for model, role, name in sources
    ]


def _sources(panel: Panel, ranked: Sequence[str]) -> Iterator[tuple[str, Role, str]]:
    """Each model whose forecasts are scored, its role, and the name of the track that has them."""
    plan = panel.scope.plan
    benchmark, pools = plan.benchmark_model, plan.pool_ids
    if benchmark and benchmark not in pools:
        yield benchmark, "benchmark", BENCHMARK
    yield from ((model, "ranked", model) for model in ranked if model not in pools)
    used = {*ranked, benchmark}
    members = {member for pool in plan.combinations if pool.id in used for member in pool.members}
    yield from ((model, "pool_member", model) for model in sorted(members.difference(ranked)))


def _provenance(panel: Panel, model: str, role: Role, track: Track) -> Provenance:
    snapshot, rows = panel.scope.snapshot, track.rows
    assert rows is not None, "Only pools and built-in benchmarks are computed."
    stored = snapshot.ledger.forecasts
    model_versions, data_versions = Counter[str](), Counter[str]()
    for number, count in occurrences(stored.version.values.take(rows)).items():
        _, model_version, data_version = snapshot.ledger.versions.all[number]
        model_versions[model_version] += count
        data_versions[data_version] += count
    return Provenance(
        model=model,
        role=role,
        forecasts=len(rows),
        model_versions=commonest(model_versions),
        data_versions=commonest(data_versions),
        keys=senders(snapshot, stored.position.values.take(rows)),
        age=spread(panel.scope.deadlines.take(track.events) - snapshot.issued_at(rows)),
    )


def weights(panel: Panel) -> Weights:
    snapshot = panel.scope.snapshot
    scored = snapshot.weights[panel.scored]
    least, most = (float(scored.min()), float(scored.max())) if len(scored) else (None, None)
    relative = scored / (most or 1)
    return Weights(
        meaning=snapshot.study.weights_meaning,
        equal=least == most,
        least=least,
        most=most,
        total=scored.sum(),
        zero=int(np.count_nonzero(scored == 0)),
        effective_origins=relative.sum() ** 2 / np.square(relative).sum() if most else None,
    )
