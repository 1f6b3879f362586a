"""The cookie that keeps a browser signed in.

It holds a key's id, encrypted and dated, and never the key. So it cannot be sent as a bearer key,
and revoking the key ends it. Any server with the ledger's signing key can read it.
"""

import asyncio
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from fastapi import Request, Response

from forecast_ledger.http.state import service_of
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import Forbidden
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.service.context import Service
from forecast_ledger.store import keys

COOKIE = "ledger_reader"
LIFETIME_SECONDS = 12 * 3600


async def begin(request: Request, response: Response, key: Key) -> None:
    cipher = await asyncio.to_thread(_cipher, service_of(request))
    # Behind a proxy that ends TLS, only the browser knows that the page came by HTTPS.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    token = cipher.encrypt(key.id.encode()).decode()
    response.set_cookie(
        COOKIE, token, LIFETIME_SECONDS, secure=secure, httponly=True, samesite="lax"
    )


def end(response: Response) -> None:
    response.delete_cookie(COOKIE, httponly=True, samesite="lax")


async def signed_in_key(request: Request) -> Key | None:
    """A cookie that is stale or spoilt is as good as none, so public studies stay open."""
    token = request.cookies.get(COOKIE)
    if token is None:
        return None
    if request.method not in ("GET", "HEAD"):
        require_own_page(request)
    key = await asyncio.to_thread(_key_of, service_of(request), token)
    return None if key is None or key.revoked_at else key


def require_own_page(request: Request) -> None:
    """Refuses a form that another site sent. Over plain HTTP, browsers name only the origin."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin", "")
    own = request.url.netloc
    if not (site == "same-origin" if site else origin.partition("://")[2] == own):
        raise Forbidden("This form came from another site. Use the one on the ledger's own page.")


def _key_of(service: Service, token: str) -> Key | None:
    try:
        key_id = _cipher(service).decrypt(token.encode(), LIFETIME_SECONDS).decode()
    except (InvalidToken, CannotSign):
        return None
    return keys.by_id(service.database, key_id)


def _cipher(service: Service) -> Fernet:
    secret = service.signer.key.private_key().private_bytes_raw()
    derived = HKDF(SHA256(), 32, salt=None, info=b"forecast-ledger session").derive(secret)
    return Fernet(urlsafe_b64encode(derived))
