"""Gives every operation in the OpenAPI document an example: a command that calls it."""

import json
import shlex
from typing import Any
from urllib.parse import urlencode

_VALUES: dict[str, str | int] = {
    "study": "rain",
    "model": "emos",
    "a": "emos",
    "b": "@benchmark",
    "position": 1,
    "old": 1,
    "level": 0,
    "index": "000.p/2",
    "id": "0123456789abcdef",
}
"""The example of each parameter that some operation requires."""


def add_examples(paths: dict[str, dict[str, dict[str, Any]]]) -> None:
    for path, operations in paths.items():
        for method, operation in operations.items():
            required = [item for item in operation.get("parameters", []) if item.get("required")]
            for parameter in required:
                parameter["example"] = _VALUES[parameter["name"]]
            query = {item["name"]: item["example"] for item in required if item["in"] == "query"}
            target = path.format_map(_VALUES) + (f"?{urlencode(query)}" if query else "")
            command = _curl(method, target, operation.get("requestBody"))
            operation["x-codeSamples"] = [{"lang": "Shell", "label": "curl", "source": command}]


def _curl(method: str, target: str, body: dict[str, Any] | None) -> str:
    words = ["curl", "-H", '"Authorization: Bearer $LEDGER_KEY"']
    if body:
        words += ["--json", shlex.quote(json.dumps(body["content"]["application/json"]["example"]))]
    elif method != "get":
        words += ["-X", method.upper()]
    return " ".join([*words, f'"$LEDGER_URL{target}"'])
