"""Tells the full package from the light client, which has the same code and fewer libraries."""

FULL, LIGHT = "forecast-ledger", "forecast-ledger-client"

GET_THE_FULL_PACKAGE = (
    f"Only {LIGHT} is installed. For everything, run `pip uninstall {LIGHT}`, then "
    "`pip install SOURCE`, where SOURCE is the project's folder or git URL, without "
    "packaging/client."
)


def is_light() -> bool:
    return _version(FULL) is None and _version(LIGHT) is not None


def name_and_version() -> str:
    name = LIGHT if is_light() else FULL
    return f"{name}, version {_version(name)}"


def _version(distribution: str) -> str | None:
    from importlib import metadata  # Slow to import, and seldom needed.

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
