"""A simulated retrospective study, sent whole."""

from typing import Any, NamedTuple

import httpx
import orjson

Row = dict[str, Any]


class History(NamedTuple):
    study: Row
    events: list[Row]
    forecasts: list[Row]
    resolutions: list[Row]

    def send(self, url: str, key: str) -> None:
        """Its rows are known to be good and few, so each kind goes as one request."""
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
            for kind, body in self._asdict().items():
                path = (
                    "/v1/studies" if kind == "study" else f"/v1/studies/{self.study['id']}/{kind}"
                )
                http.post(path, content=orjson.dumps(body)).raise_for_status()
