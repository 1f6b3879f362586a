"""The guides' daily jobs, run as they are written, each with a key of its own role."""

import re

from pytest import approx

from tests.support.requirements import ROOT
from tests.support.studies import DAY, Study, event


def follow(page, study, monkeypatch, **names):
    monkeypatch.setenv("LEDGER_URL", study.server.url)
    monkeypatch.setenv("LEDGER_KEY", study.key)
    monkeypatch.delenv("LEDGER_RECEIPTS", raising=False)
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S):
        exec(block, names)


def test_a_model_and_a_resolver_follow_their_guides(site, monkeypatch):
    study = Study(site.serve(), id="rain")
    study.send("events", *(event(id, study.start + DAY) for id in ("2027-07-01", "2027-07-02")))
    model = study.acting_as("model", models=["emos"])
    for _ in range(2):
        follow("sending-forecasts.md", model, monkeypatch, predict=lambda event: 0.8)
    study.travel_to(study.start + 3 * DAY)
    follow("resolving.md", study.acting_as("resolver"), monkeypatch, observe=lambda event: True)
    assert study.counts()["forecasts"] == 2
    assert study.board()["models"][0]["scores"]["brier"] == approx((0.64 + 0.04) / 2)
