"""What a sceptic needs from a server: the export, checkpoints and proofs."""

import os
import uuid
from pathlib import Path
from typing import Any

import httpx

from forecast_ledger.client.session import Session, parameters, study_path
from forecast_ledger.records.log import ConsistencyProof, InclusionProof, LogStatus


class Proving(Session):
    def export(self, study: str, path: str | os.PathLike[str], **moment: Any) -> Path:
        """Saves the study as one file that `verify` reads. The file appears whole or not at all."""
        target = Path(path).expanduser()
        partial = target.with_name(f".{uuid.uuid4().hex}.part")

        def save(response: httpx.Response) -> None:
            with partial.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if self.progress:
                        self.progress("Fetching bytes", file.tell(), 0)
                file.flush()
                os.fsync(file.fileno())

        try:
            self._connection.request(
                "GET", study_path(study, "export"), query=parameters(moment), receive=save
            )
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def get_log(self, study: str) -> LogStatus:
        """The log's key and size, and anything that keeps it from being signed or timestamped."""
        return self._get(LogStatus, study_path(study, "log"))

    def get_checkpoint(self, study: str) -> str:
        """The signed size and root of the log. Keep it, to show later that the log only grew."""
        return self._log_file(study, "checkpoint").decode()

    def get_signed_receipt(self, study: str, position: int) -> str:
        """A `.tlog-proof` file, which shows with no server that an entry is in the log."""
        return self._log_file(study, f"receipts/{position:d}").decode()

    def prove_inclusion(self, study: str, position: int, size: int | None = None) -> InclusionProof:
        path = study_path(study, "log/inclusion")
        return self._get(InclusionProof, path, position=position, size=size)

    def prove_consistency(self, study: str, old: int, size: int | None = None) -> ConsistencyProof:
        return self._get(ConsistencyProof, study_path(study, "log/consistency"), old=old, size=size)

    def get_tile(self, study: str, level: int, index: int, width: int = 256) -> bytes:
        """Up to 256 hashes of one level of the log's tree."""
        return self._log_file(study, f"tile/{level:d}/{_tile_path(index, width)}")

    def get_entry_bundle(self, study: str, index: int, width: int = 256) -> bytes:
        """Up to 256 entries, each after its length in two bytes."""
        return self._log_file(study, f"tile/entries/{_tile_path(index, width)}")

    def _log_file(self, study: str, name: str) -> bytes:
        return self._connection.request("GET", study_path(study, "log", name)).content


def _tile_path(index: int, width: int) -> str:
    """As C2SP spells it: tile 1234067 with 17 hashes is `x001/x234/067.p/17`."""
    *folders, last = (group.zfill(3) for group in f"{index:,d}".split(","))
    path = "".join(f"x{folder}/" for folder in folders) + last
    return path if width == 256 else f"{path}.p/{width:d}"
