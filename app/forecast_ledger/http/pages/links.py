"""The addresses on a study's pages. Each keeps the reader's view.

Ids travel in the query, since a path cannot hold one such as `..`.
"""

from base64 import b64encode
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlencode

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.results.claims import Withheld


def view_parameters(view: View) -> dict[str, Any]:
    """What a view says beyond the defaults."""
    return view.model_dump(mode="json", include=set(View.model_fields), exclude_defaults=True)


def address(path: str, parameters: dict[str, Any]) -> str:
    given = {
        name: "true" if value is True else value
        for name, value in parameters.items()
        if value is not None
    }
    query = urlencode(given, doseq=True, safe=":@")
    return f"{path}?{query}" if query else path


def embedded(text: str, media_type: str = "image/svg+xml") -> str:
    """A chart, or another small file, as an address that needs no server."""
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"


@dataclass(frozen=True)
class Links:
    scope: Scope

    @property
    def home(self) -> str:
        return f"/studies/{self.scope.snapshot.study.id}"

    @property
    def view(self) -> dict[str, Any]:
        return view_parameters(self.scope.view)

    @property
    def moment(self) -> dict[str, Any]:
        return self.scope.snapshot.moment.model_dump(mode="json")

    def page(self, name: str = "", **parameters: Any) -> str:
        return address(f"{self.home}/{name}".rstrip("/"), self.view | parameters)

    def permanent(self, name: str = "", **parameters: Any) -> str:
        return self.page(name, **parameters | self.moment)

    def form(self, name: str, event: str) -> str:
        """A form writes to the study as it is now, so it has no view."""
        return address(f"{self.home}/{name}", {"event": event})

    def chart(self, name: str, **parameters: Any) -> str:
        """As of the page's moment, so that a chart agrees with the figures beside it."""
        return self.permanent(f"charts/{name}", **parameters)

    def download(self, name: str, **parameters: Any) -> str:
        return f"/v1{self.permanent(name, **parameters)}"

    def withheld(self, why: Withheld) -> str:
        """Unsettled origins have a page. Skipped and moved ones are listed as CSV."""
        if why.code == "unsettled_origins":
            return self.page("events", state="unsettled")
        operation, _, query = why.link.partition("?")
        parameters = parse_qs(query) | self.moment | {"format": "csv"}
        return address(f"/v1{self.home}/{operation}", parameters)

    @property
    def export(self) -> str:
        return address(f"/v1{self.home}/export", self.moment)
