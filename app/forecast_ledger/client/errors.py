"""What can go wrong between a client and a server, and a server's refusals as exceptions."""

from collections.abc import Callable
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from forecast_ledger.records import refusals
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import Problem, Refusal

if TYPE_CHECKING:
    import httpx

    from forecast_ledger.client.loads.receipts import Load

_BY_STATUS: dict[int, type[Refusal]] = {
    kind.status: kind
    for kind in (
        refusals.Unauthenticated,
        refusals.Forbidden,
        refusals.NotFound,
        refusals.Conflict,
        refusals.TooLarge,
        refusals.Invalid,
        refusals.Unavailable,
    )
}
_BY_CODE = {
    kind.code: kind for kind in (refusals.DeadlineNear, refusals.IdempotencyKeyReused, CannotSign)
}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Unreachable(Refusal):
    """No connection could be made, so nothing was sent."""

    status, code = 503, "unreachable"


class NoAnswer(Refusal):
    """The request was sent and no answer came, so it may have been carried out."""

    status, code = 504, "no_answer"


class UnexpectedReply(Refusal):
    """The server failed, or what answered is not a ledger that this client understands."""

    status, code = 502, "unexpected_reply"


class LoadInterrupted(Refusal):
    """A load stopped after some of it was stored, or with a request that may have been.

    The first `stored` rows are in the ledger, and `load` has their receipts. `resume()` sends the
    rest. From another process, send the same rows with this `idempotency_key`. Neither stores a
    row twice.
    """

    status, code = 503, "load_interrupted"

    def __init__(
        self,
        detail: str,
        cause: Refusal,
        *,
        load: "Load",
        idempotency_key: str,
        resume: Callable[[], "Load"],
    ) -> None:
        super().__init__(f"{detail} {cause.detail}", cause.faults)
        self.summary, self.cause, self.load = detail, cause, load
        self.stored = load.count + load.skipped
        self.idempotency_key, self.resume = idempotency_key, resume

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets the error be pickled, without `resume`, which holds a connection."""
        state = {name: value for name, value in vars(self).items() if name != "resume"}
        return Exception.__new__, (type(self), *self.args), state


def refusal_in(response: "httpx.Response") -> Refusal:
    """The exception for a reply that is not a success. A stranger's body is never quoted."""
    status = response.status_code
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:
        said = f"{origin_of(response.url)} answered {status} {_PHRASES.get(status, '')}"
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return refusals.TooLarge(f"{said}. A proxy may limit bodies: send fewer rows at once.")
        if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            return refusals.Unavailable(f"{said}. Try again later.")
        if response.is_redirect:
            return UnexpectedReply(f"{said}. A key never follows a redirect: use the final URL.")
        return UnexpectedReply(f"{said}, and not as a ledger does. Check the URL and any proxy.")
    kind = _BY_CODE.get(problem.code) or _BY_STATUS.get(status, UnexpectedReply)
    return kind(problem.detail, problem.errors)


def origin_of(url: "httpx.URL") -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
