"""Where a client connects, and as whom."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import httpx
from platformdirs import user_data_path

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Destination:
    url: httpx.URL
    key: str | None = field(repr=False)
    borrowed: bool = False
    """The key is the local server's admin key, which nobody asked us to send."""

    @classmethod
    def of(cls, url: str | None, key: str | None) -> Self:
        """Arguments come first, then the environment, then what `serve` does with no settings."""
        address = _parse_url(url or os.environ.get("LEDGER_URL") or DEFAULT_URL)
        if key is None:
            key = os.environ.get("LEDGER_KEY") or None
        if key is None and address == httpx.URL(DEFAULT_URL):
            return cls(address, _usable(_local_admin_key()), borrowed=True)
        return cls(address, _usable(key))

    @property
    def is_local(self) -> bool:
        return self.url.host in ("127.0.0.1", "::1", "localhost")


def _parse_url(text: str) -> httpx.URL:
    # No message repeats the text, which may be a key given in the wrong place.
    try:
        url = httpx.URL(text.strip().rstrip("/"))
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        message = "Give the server's address, such as https://ledger.example.org."
        raise Invalid.about("url", Code.INVALID_URL, message)
    if url.userinfo:
        message = "Take the user and password out of the address, and give a key instead."
        raise Invalid.about("url", Code.INVALID_URL, message)
    return url


def _usable(key: str | None) -> str | None:
    key = (key or "").strip()
    if not re.fullmatch("[!-~]*", key):
        message = "A key is ASCII with no spaces. Copy it again, with nothing around it."
        raise Invalid.about("key", Code.INVALID_TEXT, message)
    return key or None


def _local_admin_key() -> str | None:
    folder = os.environ.get("LEDGER_DATA_DIR") or user_data_path("forecast-ledger", False)
    try:
        return Path(folder, "admin.key").read_text("ascii", "replace")
    except OSError:
        return None
