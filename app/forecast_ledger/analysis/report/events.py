"""What was asked, and by which rules it was decided."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.report.cuts import Cuts
from forecast_ledger.analysis.report.summaries import senders, spread
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.results.reports import EventDefinition, Events, RuleUse
from forecast_ledger.records.sent.studies import ResolutionRule
from forecast_ledger.records.times import from_micros
from forecast_ledger.scoring.arrays import Ints

EVENTS_SHOWN, RULES_SHOWN, LABELS_SHOWN, CHARACTERS_SHOWN = 25, 25, 20, 2_000


class EventTexts(NamedTuple):
    """What a study's state does not hold. A rule is JSON, or None for the study's own."""

    of: Callable[[Ints], Sequence[tuple[str | None, str | None]]]
    """The question and the rule of each of some events, whose numbers ascend."""
    rules: Mapping[str | None, int]
    """How many events have each rule, commonest first. `RULES_SHOWN` rules are enough."""
    rule_count: int

    @classmethod
    def absent(cls, snapshot: Snapshot) -> "EventTexts":
        """For events that have no questions, and no rules but the study's."""
        rules: dict[str | None, int] = {None: snapshot.event_count} if snapshot.event_count else {}
        return cls(lambda events: [(None, None)] * len(events), rules, len(rules))


def events(snapshot: Snapshot, texts: EventTexts, cuts: Cuts) -> Events:
    stored, count = snapshot.ledger.events, snapshot.event_count
    shown = np.linspace(0, count - 1, min(count, EVENTS_SHOWN)).round().astype(np.intp)
    rules = dict(islice(texts.rules.items(), RULES_SHOWN))
    places = {rule: place for place, rule in enumerate(rules)}
    cuts.note("events.definitions", len(shown), count, "events")
    cuts.note("events.rules", len(rules), texts.rule_count, "events")
    definitions = [
        EventDefinition(
            id=stored.ids[event],
            question=question and _shortened(question),
            closes_at=from_micros(snapshot.closes_at[event]),
            resolves_at=from_micros(snapshot.resolves_at[event]),
            outcomes=stored.labels[event][:LABELS_SHOWN] or None,
            outcome_count=len(stored.labels[event]) or 2,
            weight=snapshot.weights[event],
            rule=places.get(rule),
        )
        for event, (question, rule) in zip(shown.tolist(), texts.of(shown), strict=True)
    ]
    resolutions = snapshot.ledger.resolutions.position.values[: snapshot.resolution_count]
    return Events(
        total=count,
        first_closes_at=from_micros(snapshot.closes_at.min()) if count else None,
        last_closes_at=from_micros(snapshot.closes_at.max()) if count else None,
        horizon=spread(snapshot.resolves_at - snapshot.closes_at),
        definitions=definitions,
        rules=[_rule_use(snapshot, rule, uses) for rule, uses in rules.items()],
        defined_by=senders(snapshot, stored.position.values[:count]),
        resolved_by=senders(snapshot, resolutions),
        corrections=len(resolutions) - int(np.count_nonzero(snapshot.resolutions.latest >= 0)),
    )


def _rule_use(snapshot: Snapshot, text: str | None, uses: int) -> RuleUse:
    if text is None:
        assert snapshot.study.resolution_rule, "An event with no rule of its own has the study's."
        return RuleUse(rule=snapshot.study.resolution_rule, of_study=True, events=uses)
    whole = ResolutionRule.model_validate_json(text)
    rule = whole.model_copy(update={name: _shortened(part) for name, part in whole if part})
    return RuleUse(rule=rule, of_study=False, events=uses)


def _shortened(text: str) -> str:
    left = len(text) - CHARACTERS_SHOWN
    return f"{text[:CHARACTERS_SHOWN]}… ({left:,} more characters)" if left > 0 else text
