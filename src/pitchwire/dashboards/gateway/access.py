"""Authorization of reads and writes, by token or by origin."""

import ipaddress
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pitchwire.dashboards.gateway.error_redaction import redact_error_responses
from pitchwire.errors import ConfigurationError, format_parameter
from pitchwire.redaction import register_secret

MIN_TOKEN_LENGTH = 16
_PROTECTED_PREFIXES = ("/api/", "/ws", "/metrics")
"""Everything else is a page's own code or a health check, and holds no data."""
_EXPORT_PATH = "/api/store/export"
"""Needs the write token: it returns a provider's entire feed, and shared URLs hold the read
token.
"""
_PREFLIGHT_HEADERS = {
    "access-control-allow-origin": "*",
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-max-age": "7200",
}
_SECURITY_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
    "content-security-policy": (
        "default-src 'self'; connect-src 'self' ws: wss:; style-src 'self' 'unsafe-inline'; "
        "img-src * data: blob:; media-src blob:; frame-ancestors 'self'"
    ),
}


def is_loopback(host: str) -> bool:
    """Return whether `host` is a loopback address or "localhost"."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def extract_token(request: HTTPConnection) -> str:
    """Return the bearer token of `request`, or else its `token` query parameter, or ""."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token", "")


@dataclass(frozen=True)
class AccessPolicy:
    """A gateway's tokens. With none, it serves only local programs and its own pages."""

    read_token: str | None = field(default=None, repr=False)
    write_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        register_secret(self.read_token)
        register_secret(self.write_token)

    def validate_for_host(self, host: str) -> None:
        """Raise `ConfigurationError` for equal or short tokens, or a public `host` without both."""
        tokens = [token for token in (self.read_token, self.write_token) if token]
        if not is_loopback(host) and len(tokens) < 2:
            raise ConfigurationError(
                f"listening on {host} needs tokens: set PITCHWIRE_READ_TOKEN and "
                f"PITCHWIRE_WRITE_TOKEN, or pass {format_parameter('token_dir')} to generate them"
            )
        if len(set(tokens)) < len(tokens) or any(len(token) < MIN_TOKEN_LENGTH for token in tokens):
            raise ConfigurationError(
                f"the read and write tokens must differ, and have {MIN_TOKEN_LENGTH} characters or "
                "more"
            )

    def is_authorized(self, token: str, is_write: bool) -> bool:
        """Return whether `token` permits a read, or with `is_write` a write."""
        accepted = [self.write_token] if is_write else [self.write_token, self.read_token]
        return any(
            secrets.compare_digest(token.encode(), expected.encode())
            for expected in accepted
            if expected
        )

    def needs_token(self, is_write: bool) -> bool:
        """Return whether a read, or with `is_write` a write, requires a token."""
        return bool(self.read_token or (is_write and self.write_token))


class AccessMiddleware:
    """ASGI middleware that enforces an `AccessPolicy` and adds the security headers."""

    def __init__(self, app: ASGIApp, access: AccessPolicy) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        method = scope.get("method", "GET")
        is_write = method not in ("GET", "HEAD", "OPTIONS") or scope["path"].startswith(
            _EXPORT_PATH
        )
        is_authorized = self._access.is_authorized(extract_token(request), is_write)
        # A token is not ambient, so any page may use one, and may learn that its own is wrong.
        allows_any_origin = is_authorized or self._access.needs_token(is_write)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
                if allows_any_origin:
                    MutableHeaders(scope=message)["access-control-allow-origin"] = "*"
            await send(message)

        response = None
        # A CORS preflight precedes any request with a token, which is then checked as usual.
        if method == "OPTIONS" and (self._access.read_token or self._access.write_token):
            response = Response(status_code=204, headers=_PREFLIGHT_HEADERS)
        elif not is_authorized and scope["path"].startswith(_PROTECTED_PREFIXES):
            response = self._build_rejection(request, is_write)
        await (response or self._app)(scope, receive, redact_error_responses(send_with_headers))

    def _build_rejection(self, request: HTTPConnection, is_write: bool) -> Response | None:
        if self._access.needs_token(is_write):
            kind = "write" if is_write else "read"
            error = f"the {kind} token is required, in `Authorization: Bearer` or `?token=`"
            return JSONResponse({"error": error}, 401, {"www-authenticate": "Bearer"})
        if _is_cross_site(request):
            error = "a cross-site request, or one for a non-local host name, requires a token"
            return JSONResponse({"error": error}, 403)
        return None


def _is_cross_site(request: HTTPConnection) -> bool:
    """Return whether another site's page sent `request`, directly or through DNS rebinding."""
    host = request.headers.get("host", "")
    origin = request.headers.get("origin")
    try:
        is_local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return True
    is_embedded_elsewhere = (
        request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and request.headers.get("sec-fetch-dest") != "document"
    )
    return not is_local or is_embedded_elsewhere or origin not in (None, f"http://{host}")
