"""Reads the TOML and JSON files that hold studies, plans and rows."""

import tomllib
from pathlib import Path
from typing import Any

import click

from forecast_ledger.records import limits

input_file = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def read_bytes(path: Path, limit: int = -1) -> bytes:
    try:
        with click.open_file(path, "rb") as file:
            content: bytes = file.read(limit)
    except OSError as error:
        raise failure(path, f"It cannot be read: {error.strerror}.") from None
    return content


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_definition(path: Path) -> dict[str, Any]:
    """A study or a plan: JSON if the file's name says so, otherwise TOML."""
    content = read_bytes(path, limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise failure(path, f"It is over {limits.DOCUMENT_BYTES >> 20} MiB. Check the file's name.")
    definition = parse_json(path, content) if is_json(path) else _parse_toml(path, content)
    if not isinstance(definition, dict):
        raise failure(path, "It must hold one object, in braces.")
    # TOML has no null, and a plan must say that it does not clip.
    for plan in (definition, definition.get("plan")):
        if isinstance(plan, dict) and plan.get("clip") == "none":
            plan["clip"] = None
    return definition


def parse_json(path: Path, content: bytes) -> Any:
    import jiter

    try:
        return jiter.from_json(_text(path, content).encode(), catch_duplicate_keys=True)
    except ValueError as error:
        raise failure(path, f"It is not valid JSON: {error}.") from None


def _parse_toml(path: Path, content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(path, content))
    except (ValueError, RecursionError) as error:
        advice = "If it is JSON, end its name with .json."
        raise failure(path, f"It is not valid TOML: {error}. {advice}") from None


def _text(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise failure(path, f"Line {line} is not UTF-8. Save the file as UTF-8.") from None


def failure(path: Path, message: str) -> click.ClickException:
    from forecast_ledger.present.terminal import printable

    return click.ClickException(printable(f"{path}: {message}"))
