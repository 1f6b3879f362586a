"""Random studies with odds, quotes and decision rules, which may part ways at some hour."""

from random import Random

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.records.times import from_micros, to_micros
from tests.support.simulated.markets import priced, rule
from tests.support.simulated.random_studies import RandomStudy, hour
from tests.support.studies import HOUR, correction, dispute, iso, outcome, void


class RandomMarket(RandomStudy):
    """After its first record of the hour `fork`, it draws from the seed `future` instead.

    `parted_at` is then the last instant that all its futures share.
    """

    def __init__(self, random, *, fork=None, future=None):
        self._fork, self._future, self.parted_at = fork, future, None
        super().__init__(random)

    def snapshot(self, at):
        whole = Snapshot(self.ledger, self.ledger.head.size - 1, self.ledger.head.clock)
        return whole.earlier(to_micros(at))

    def _plan(self):
        plan, choose = super()._plan(), self.random.choice
        models = ["a", "a", "b", "@benchmark", *["pool"] * len(plan["combinations"])]
        rules = [
            rule(
                id,
                model=choose(models),
                market="c",
                margin=choose([0, 0, 0.03]),
                cost=choose([0, 0.02]),
                stake=choose([1, 2.5]),
                capital=choose([None, 0.9, 1.5, 2]),
                sides=choose(["both", "both", "buy", "sell"]),
                delay=choose([0, 0, 1]) * HOUR,
                max_quote_age=choose([None, 24 * HOUR, 2 * HOUR]),
            )
            for id in ("one", "two")
        ]
        rules[1]["comparator"] = "one"
        return plan | {"margin_removal": choose(["proportional", "shin"]), "decision_rules": rules}

    def _add_event(self, now):
        super()._add_event(now)
        for model in "abc" if self.events else "":
            self._add_prices(self.events[-1], model, now)

    def _add_forecast(self, now):
        if self.random.random() < 0.6:
            super()._add_forecast(now)
        else:
            self._add_prices(self.random.choice(self.events[-4:]), self.random.choice("ccab"), now)

    def _add_resolution(self, now):
        super()._add_resolution(now)
        if self.parted_at:
            # With hindsight: any event is voided, disputed, or said to have been known long ago.
            random, event = self.random, self.random.choice(self.events)
            known_at = iso(hour(random.randrange(now + 1) if self.live else now))
            result = outcome(event.id, random.choice(event.outcomes or [True, False]))
            body = random.choice([result, result, void(event.id), dispute(event.id)])
            body["known_at"] = known_at
            if not self._send(Resolution, body, now):
                self._send(Resolution, correction(body), now)

    def _add_prices(self, event, model, now):
        random = self.random
        labels = event.outcomes or ["yes", "no"]
        shares = [random.uniform(0.4, 1) for _ in labels]
        fair = {label: share / sum(shares) for label, share in zip(labels, shares, strict=True)}
        if model != "c" or random.random() < 0.1:
            book = random.choice([0.95, 1.05, 1.3])
            prices = {"odds": {label: round(1 / (p * book), 2) for label, p in fair.items()}}
        else:
            spread = random.choice([0, 0.02])
            prices = {
                side: {label: round(p + sign * spread, 2) for label, p in fair.items()}
                for side, sign in (("bid", -1), ("ask", 1))
            }
            if not event.outcomes:
                prices = {side: by_label["yes"] for side, by_label in prices.items()}
        if not self.live:
            prices["issued_at"] = iso(event.closes_at - random.randrange(5) * HOUR)
        self._send(Forecast, priced(event.id, model, **prices), now)

    def _send(self, kind, body, now):
        if self.parted_at and not self.live and self._claimed(kind, body) <= self.parted_at:
            return None
        record = super()._send(kind, body, now)
        if record and self._fork is not None and now >= self._fork and not self.parted_at:
            self.parted_at, self.random = from_micros(self.ledger.head.clock), Random(self._future)
        return record

    def _claimed(self, kind, body):
        """The earliest time that a retrospective study may take a record to be of."""
        record = kind(**body)
        if kind is Event:
            return record.closes_at - self.plan.lead_times[0]
        event = next(event for event in self.events if event.id == record.event)
        if kind is Resolution:
            return record.known_at or event.resolves_at
        return record.issued_at or event.closes_at
