"""Runs `score` and `import` in this process, on files that a test writes."""

import json

from click.testing import CliRunner

from forecast_ledger.cli.main import main
from tests.support.servers import ADMIN_KEY


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeeds(*arguments):
    """The JSON that a command prints, with its remarks as `stderr`."""
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) | {"stderr": result.stderr}


def fails(*arguments):
    result = run(*arguments)
    assert result.exit_code != 0, result.output
    assert result.stdout == ""
    return result.stderr


def importing(server, study, *arguments, key=ADMIN_KEY):
    return "import", study, *arguments, "--url", server.url, "--key", key


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def scores(board, score="brier"):
    return {row["model"]: float(row["scores"][score]) for row in board["models"]}


def substance(board):
    """A board without what differs between two studies of the same records."""
    kept = {
        name: value for name, value in board.items() if name not in ("study", "as_of", "stderr")
    }
    return kept | {"plan": board["plan"] | {"locked_at": None}}
