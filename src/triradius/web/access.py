"""Who may talk to the server: this machine's own programs and pages, or whoever holds the token."""

import base64
import ipaddress
import secrets
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from triradius.errors import UsageError

SHORTEST_TOKEN = 16
HEALTH = "/api/health"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_PROTECTIONS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    # Prints and their names must not be left in a browser's or a proxy's cache.
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine. No name is looked up."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    """Refuse to listen beyond this machine without a token that cannot be guessed."""
    advice = "Set TRIRADIUS_TOKEN to a long random secret, such as `openssl rand -hex 24` prints."
    if token is None and not is_loopback(host):
        raise UsageError(f"--host {host} lets other machines in, so it needs a token. {advice}")
    if token is not None and not (len(token) >= SHORTEST_TOKEN and all("!" <= c <= "~" for c in token)):
        raise UsageError(
            f"The token needs {SHORTEST_TOKEN} or more ASCII characters, and no spaces. {advice}"
        )


class Access:
    """Turns strangers away, and puts the protective headers on every response."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_PROTECTIONS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, protected)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # A page that points its own name at 127.0.0.1 (DNS rebinding) still sends that name, and no token.
        if self._token is None and not _names_loopback(headers.get("host", "")):
            return _refuse(403, "Reach this server as localhost or 127.0.0.1, or start it with a token.")
        if _from_another_page(scope, headers):
            return _refuse(403, "Other web pages may not use this server.")
        if self._token is None or scope["path"] == HEALTH:
            return None
        if secrets.compare_digest(_offered_token(headers), self._token.encode()):
            return None
        return _refuse(
            401,
            "Send the token as `Authorization: Bearer TOKEN`; in a browser, give it as the password.",
            {"WWW-Authenticate": 'Basic realm="Triradius"'},
        )


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)


@lru_cache(maxsize=16)
def _names_loopback(host: str) -> bool:
    try:
        address = urlsplit(f"//{host}")
    except ValueError:
        return False
    return address.netloc == host and address.username is None and is_loopback(address.hostname or "")


def _from_another_page(scope: Scope, headers: Headers) -> bool:
    """Browsers say where a request comes from. Another port of this machine is another page too."""
    if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
        return True
    follows_a_link = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_a_link


def _offered_token(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
