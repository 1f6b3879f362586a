"""The styles and the script. Pages carry their own, and the security policy names each by hash."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files


@cache
def _text(*names: str) -> str:
    folder = files("forecast_ledger.present.html") / "static"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def page_style() -> str:
    return _text("colours.css", "page.css", "board.css", "forms.css")


def chart_style() -> str:
    return _text("colours.css", "chart.css")


def script() -> str:
    return _text("page.js", "watch.js")


@cache
def report_policy() -> str:
    """For a document that loads nothing and runs nothing."""
    styles = f"{_hash(page_style())} {_hash(chart_style())}"
    return f"default-src 'none'; base-uri 'none'; style-src {styles}; img-src 'self' data:"


@cache
def page_policy(frameable: bool) -> str:
    allowed = f"script-src {_hash(script())}; connect-src 'self'; form-action 'self'"
    return f"{report_policy()}; {allowed}" + ("" if frameable else "; frame-ancestors 'none'")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
