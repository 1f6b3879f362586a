"""What a board shows of each model, and what it ranks by, under each matching rule."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.common import Scores
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import Matching
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, weighted_mean
from forecast_ledger.scoring.relative_skill import relative_skills


class Means(NamedTuple):
    """One forecaster's mean losses, on the origins at which it is scored."""

    scores: Scores
    origins: int
    filled: int
    clipped: int
    infinite: bool


class Standings(Protocol):
    def means(self, name: str) -> Means: ...

    def against_benchmark(self, model: str) -> tuple[Scores, Scores]:
        """A model's mean losses and the benchmark's, on one sample."""

    def order(self, score: Score) -> dict[str, float | None]:
        """The figure that each ranked model is ranked by. Lower is better."""


def standings(panel: Panel, matching: Matching, scores: Sequence[Score], purpose: str) -> Standings:
    """The standings under a matching rule. Their sums are cached under the name `purpose`."""
    origins = panel.scored if matching == panel.scope.plan.matching else panel.matched(matching)
    if matching == "pairwise":
        return Pairwise(panel, origins, scores)
    return OneSample(panel, PeriodLosses(panel, origins, scores, purpose))


def board_standings(panel: Panel) -> Standings:
    return standings(panel, panel.scope.plan.matching, panel.scorer.scores, "board")


class OneSample:
    """Everyone is scored on the same origins, and ranked by mean loss."""

    def __init__(self, panel: Panel, by_period: PeriodLosses) -> None:
        self._panel, self._by_period = panel, by_period
        self._means: dict[str, Means] = {}

    def means(self, name: str) -> Means:
        if name not in self._means:
            by_period, summed = self._by_period, self._by_period.of(name)
            scores = {score: by_period.mean(summed, score) for score in summed.sums}
            counts = by_period.count, summed.filled, summed.clipped
            self._means[name] = Means(scores, *counts, infinite=summed.infinite > 0)
        return self._means[name]

    def against_benchmark(self, model: str) -> tuple[Scores, Scores]:
        return self.means(model).scores, self.means(BENCHMARK).scores

    def order(self, score: Score) -> dict[str, float | None]:
        return {model: self.means(model).scores[score] for model in self._panel.ranked}


class _OwnLosses(NamedTuple):
    """A forecaster's losses, at the origins that it forecast and that have weight."""

    events: Ints
    losses: dict[Score, Floats]
    means: Means


class RelativeSkill(NamedTuple):
    value: float | None
    left_out: int
    """How many others, of the ranked models and the benchmark, it has no ratio of losses with."""


class Pairwise:
    """Each model is scored on its own origins, and ranked by relative skill."""

    def __init__(self, panel: Panel, origins: Mask, scores: Sequence[Score]) -> None:
        self._panel, self._origins, self._scores = panel, origins, scores
        weights = panel.scope.snapshot.weights * origins
        self._weights = weights / (weights.max(initial=0) or 1)
        self._own: dict[str, _OwnLosses] = {}
        self._skills: dict[Score, dict[str, RelativeSkill]] = {}

    def means(self, name: str) -> Means:
        return self._of(name).means

    def against_benchmark(self, model: str) -> tuple[Scores, Scores]:
        own, benchmark = self._of(model), self._of(BENCHMARK)
        places = self._benchmark_places.take(own.events)
        if (shared := places >= 0).all():
            return own.means.scores, self._mean(own.events, benchmark.losses, places)
        events = own.events[shared]
        reference = self._mean(events, benchmark.losses, places[shared])
        return self._mean(events, own.losses, shared), reference

    def order(self, score: Score) -> dict[str, float | None]:
        skills = self.relative_skills(score)
        return {model: skills[model].value for model in self._panel.ranked}

    def relative_skills(self, score: Score) -> dict[str, RelativeSkill]:
        """Each forecaster's, divided by the benchmark's if that is finite and above 0."""
        if score not in self._skills:
            names = self._field
            own = list(map(self._of, names))
            skills, left_out = relative_skills(
                [each.events for each in own],
                [each.losses[score] * self._weights.take(each.events) for each in own],
            )
            if self._panel.benchmarks and 0 < skills[-1] < math.inf:
                skills = skills / skills[-1]
            found = {
                name: RelativeSkill(None if math.isnan(skill) else skill, count)
                for name, skill, count in zip(
                    names, skills.tolist(), left_out.tolist(), strict=True
                )
            }
            if self._panel.benchmarks:
                found[BENCHMARK] = found[names[-1]]
            self._skills[score] = found
        return self._skills[score]

    def pairs_left_out(self, score: Score) -> int:
        skills = self.relative_skills(score)
        return sum(skills[name].left_out for name in self._field) // 2

    @cached_property
    def _field(self) -> list[str]:
        """The ranked models and, last, the benchmark. One that is both counts once."""
        ranked, model = self._panel.ranked, self._panel.benchmark_model
        if model and model in ranked:
            return [*(other for other in ranked if other != model), model]
        return [*ranked, *self._panel.benchmarks]

    @cached_property
    def _benchmark_places(self) -> Ints:
        """By event, the place of the benchmark's loss, or -1."""
        places, events = np.full(len(self._origins), -1), self._of(BENCHMARK).events
        places[events] = np.arange(len(events))
        return places

    def _of(self, name: str) -> _OwnLosses:
        if name not in self._own:
            panel = self._panel
            track = panel.forecasters.track(name).where(self._origins)
            events = track.events
            losses, clipped = panel.scorer.losses(track, panel.origins.outcomes, self._scores)
            if not (weighted := self._weights.take(events) > 0).all():
                events = events[weighted]
                losses = {score: own[weighted] for score, own in losses.items()}
            scores = self._mean(events, losses, slice(None))
            counts = len(track), 0, int(np.count_nonzero(clipped))
            means = Means(scores, *counts, infinite=math.inf in scores.values())
            self._own[name] = _OwnLosses(events, losses, means)
        return self._own[name]

    def _mean(self, events: Ints, losses: dict[Score, Floats], some: Ints | Mask | slice) -> Scores:
        weights = self._weights.take(events)
        return {score: weighted_mean(own[some], weights) for score, own in losses.items()}
