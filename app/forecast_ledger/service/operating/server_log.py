"""The server's log: one JSON object a line, or plain text on a terminal."""

import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson


def log_config() -> dict[str, Any]:
    """For `logging.config.dictConfig`, in the main process and in each worker."""
    formatter = f"{__name__}.{'PlainLines' if sys.stderr.isatty() else 'JsonLines'}"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": formatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"forecast_ledger": {"level": "INFO"}, "uvicorn": {"level": "INFO"}},
    }


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": record.getMessage(),
            **_details(record),
        }
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


class PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        details = _details(record)
        stack = details.pop("stack", "")
        words = [self.formatTime(record), record.levelname, record.getMessage()]
        words += [f"{name}={value!r}" for name, value in details.items()]
        return f"{' '.join(words)}\n{stack}".rstrip()


def _details(record: logging.LogRecord) -> dict[str, Any]:
    details = dict(getattr(record, "details", {}))
    if record.exc_info and (error := record.exc_info[1]):
        # Databases and validators quote the row at fault after the first line. It may be sealed.
        details["error"] = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        details["stack"] = "Traceback:\n" + "".join(traceback.format_tb(error.__traceback__))
    return details
