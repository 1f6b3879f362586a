import random

import pytest

from tests.support.peers.browsers import chromium, tab_on
from tests.support.studies import history


@pytest.fixture(scope="session")
def pages(open_site):
    """A server for the tests of what pages show, which is the same on either database."""
    site = open_site("sqlite")
    yield site.serve()
    site.close()


# Playwright keeps an event loop running, which tests in other modules must not find.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser, pages):
    with tab_on(browser, pages.url) as tab:
        yield tab


@pytest.fixture(scope="session")
def rain(pages):
    """`sharp` and `twin` are about as good as each other, and `blunt` is far worse."""
    draw = random.Random(5)
    chances = [draw.uniform(0.1, 0.9) for _ in range(300)]
    models = {
        "sharp": chances,
        "twin": [p + draw.uniform(-0.03, 0.03) for p in chances],
        "blunt": [1 - p for p in chances],
    }
    outcomes = [draw.random() < p for p in chances]
    return history(pages, outcomes, models, visibility="public")
