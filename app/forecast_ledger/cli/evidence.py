"""What `verify` and `audit` take besides the log: things that were kept, and authorities' roots."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.connecting import options
from forecast_ledger.cli.printing import formats

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

    from forecast_ledger.proofs.notes import VerifierKey
    from forecast_ledger.records.receipts import Receipt
    from forecast_ledger.verify.evidence import Evidence

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_FILE_MIB = 64

evidence_options = options(
    click.option(
        "--checkpoint",
        "--receipt",
        "kept_files",
        type=FILE,
        multiple=True,
        help="A checkpoint or a receipt that you kept. May be repeated.",
    ),
    click.option(
        "--timestamp-root",
        "root_files",
        type=FILE,
        multiple=True,
        help="A timestamp authority's root certificate, in PEM. May be repeated.",
    ),
    formats("table", "json"),
)


def read_kept(files: Sequence[Path], keys: Collection["VerifierKey"]) -> list["Evidence"]:
    """Each file is a checkpoint, a `.tlog-proof` receipt or JSON replies to writes."""
    from forecast_ledger.proofs.log_origins import study_of
    from forecast_ledger.verify.evidence import kept_reply, kept_signed

    kept, studies = [], {study_of(key.name) for key in keys}
    for path in files:
        with _reading(path):
            text = _text(path)
            if not text.startswith("{"):
                kept += kept_signed(str(path), _as_signed(text), keys)
            # The client keeps the receipts of all its studies in one file.
            elif own := [receipt for receipt in _receipts(text) if receipt.study in studies]:
                kept += [kept_reply(str(path), receipt) for receipt in own]
            else:
                raise ValueError("it holds no receipt of this study.")
    return kept


def read_sent(receipt: Path, forecasts: Path, model: str | None) -> "Evidence":
    import jiter

    from forecast_ledger.verify.evidence import kept_reply

    with _reading(forecasts):
        sent = jiter.from_json(_text(forecasts).encode(), catch_duplicate_keys=True)
        rows = sent if isinstance(sent, list) else [sent]
        if model is None and any(isinstance(row, dict) and not row.get("model") for row in rows):
            raise ValueError("a row leaves out its model. Name it with --sent-as.")
    with _reading(receipt):
        first, *others = _receipts(_text(receipt))
        if others:
            raise ValueError("it holds several receipts. Give just the one for these forecasts.")
        return kept_reply(f"{receipt} with {forecasts}", first, rows, model)


def read_roots(files: Sequence[Path]) -> list["Certificate"]:
    from cryptography.x509 import load_pem_x509_certificates

    roots = []
    for path in files:
        with _reading(path):
            roots += load_pem_x509_certificates(_text(path).encode())
    return roots


def _as_signed(text: str) -> str:
    """A note that was pasted from a terminal may have spaces at the ends of its lines."""
    return "".join(f"{line.rstrip()}\n" for line in text.split("\n"))


def _receipts(text: str) -> list["Receipt"]:
    """One JSON object, laid out in any way, or one on each line."""
    from forecast_ledger.records.receipts import Receipt

    try:
        return [Receipt.model_validate_json(part) for part in re.split(r"\n(?=\{)", text)]
    except ValueError:
        raise ValueError("it is not the JSON reply to a write.") from None


def _text(path: Path) -> str:
    """Without what an editor may add or change: a byte order mark, line ends, outer space."""
    with path.open(encoding="utf-8-sig") as file:
        text = file.read((_FILE_MIB << 20) + 1)
    if len(text) > _FILE_MIB << 20:
        raise ValueError(f"it is over {_FILE_MIB} MiB.")
    return text.strip()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from forecast_ledger.records.log import Unsound

    try:
        yield
    except UnicodeError:
        raise Unsound("malformed", f"{path}: This is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, OSError) as error:
        raise Unsound("malformed", f"{path}: This cannot be used: {str(error)[:200]}") from None
    except Unsound as unsound:
        finding = unsound.finding.about(str(path))
        raise Unsound(finding.code, finding.message, finding.position) from None
