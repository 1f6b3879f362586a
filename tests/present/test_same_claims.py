"""The terminal, the Markdown report, the HTML report and the page make the same claims."""

import html
import re
from random import Random

import numpy as np
import pytest
from markdown_it import MarkdownIt

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.report.assembly import report
from forecast_ledger.http.pages.report import report_page
from forecast_ledger.http.pages.study_pages import study_page
from forecast_ledger.present import claims, terminal
from forecast_ledger.present.markdown import markdown
from forecast_ledger.present.sections import board
from forecast_ledger.present.sections import report as reports
from tests.analysis.test_any_study import scope_at
from tests.http.pages.test_any_study import NO_LOG, VISIT
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.simulated.random_studies import HOURS, RandomStudy

BADGE = re.compile(r"\b(?:possibly best|best|better|worse|unclear)\b")


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def outputs(scope):
    """The board, and each output as its text and the rows of the board's table."""
    found = report(scope, NO_LOG)
    printed = terminal.text(board.document(found.leaderboard))
    table = re.search(r"^(?:Rank|Model) .*\n-.*\n((?:.+\n)*?) *@benchmark", printed, re.M)
    read = [(" ".join(printed.split()), table[1].splitlines() if table else [])]
    document = MarkdownIt().enable("table").render(markdown(reports.document(found)))
    for page in (document, report_page(scope, found), study_page(scope, VISIT)):
        rows = [plain(row) for row in re.findall("<tr>.*?</tr>", page.split("</table>")[0], re.S)]
        read.append((plain(page), rows[1:-1] if rows and "@benchmark" in rows[-1] else []))
    return found.leaderboard, read


def agreed_badges(scope):
    found, read = outputs(scope)
    answer, badges = claims.of_board(found), [BADGE.findall(row) for row in read[0][1]]
    for text, rows in read:
        assert " ".join(answer) in text
        assert text.count("Shown to beat") == answer.detail.count("Shown to beat")
        assert [BADGE.findall(row) for row in rows] == badges
    for row, shown in zip(found.models, badges, strict=bool(badges)):
        if "better" in shown or "worse" in shown:
            assert row.adjusted_p_value <= found.plan.alpha
        assert ("best" in shown) == answer.headline.startswith(f"{row.model} is the best")
    assert ("Shown to beat" in answer.detail) == any("better" in shown for shown in badges)
    return found, badges


@pytest.mark.parametrize("seed", range(12))
def test_on_a_random_study(seed):
    agreed_badges(scope_at(RandomStudy(Random(seed)), [18.5, HOURS + 9][seed % 2]))


def field(edges, mode):
    """Each model leans its own way at random, and by its edge towards what happens."""
    draw = np.random.default_rng(3)
    outcomes = draw.integers(0, 2, 400)
    models = {
        f"m{n:02}": 0.5 + draw.choice([-0.02, 0.02], 400) + edge * (2 * outcomes - 1)
        for n, edge in enumerate(edges)
    }
    plan = {"benchmark": {"kind": "constant", "probability": 0.5}}
    return ArrayStudy(np.arange(400) // 2, models, plan, mode=mode).resolve(outcomes).scope()


@pytest.mark.parametrize("mode", ["retrospective", "live"])
def test_on_a_field_with_a_clear_order(mode):
    _, badges = agreed_badges(field([0.3, 0.1, -0.3], mode))
    assert badges == [["best", "better"], ["better"], ["worse"]]


def test_on_a_field_of_lucky_models_only_the_good_one_is_named():
    # An edge of 0.0004 just pays for the leaning, so those models are as good as the benchmark.
    found, badges = agreed_badges(field([0.05] + [0.0004] * 99, "retrospective"))
    assert sum(row.p_value < 0.05 for row in found.models[1:]) > 1
    assert badges == [["best", "better"]] + [["unclear"]] * 99
    assert claims.of_board(found).detail.endswith("Shown to beat the benchmark: m00.")


def test_a_board_that_was_cut_claims_nothing_of_the_models_that_it_leaves_out():
    found = leaderboard(field([0.3, 0.1, -0.3], "retrospective"))
    assert claims.of_board(found, unlisted=5).headline == "m00 is the best model."
    found.models[0].rank_interval = (1, 2)
    headline, detail = claims.of_board(found, unlisted=5)
    assert headline == "m00 leads, and is shown to be better than the others listed."
    assert detail.endswith("Shown to beat the benchmark, of the first 3: m00 and m01.")
