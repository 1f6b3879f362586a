"""A request's headers, for less than the search that `request.headers` makes for each."""

from fastapi import Request


def header(request: Request, name: bytes) -> str | None:
    """`name` is in lower case."""
    scope = request.scope
    if "header_by_name" not in scope:
        scope["header_by_name"] = dict(reversed(scope["headers"]))
    value: bytes | None = scope["header_by_name"].get(name)
    return None if value is None else value.decode("latin-1")
