"""Turn a request away before its body is read, or as soon as that is too large."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from refree.server.hosts import is_loopback

MOST_BYTES = 10_000_000

_TOO_LARGE = f"a request may have {MOST_BYTES:,} bytes. Send fewer segments at a time."


class Guards:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (
            refusal := self._refusal(scope["method"], Headers(scope=scope))
        ):
            status, cause = refusal
            headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
            await JSONResponse({"detail": cause}, status, headers)(scope, receive, send)
            return
        scope["received"] = 0

        async def counting() -> Message:
            message = await receive()
            scope["received"] += len(message.get("body", b""))
            if scope["received"] > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        await self._app(scope, counting, send)

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        # A web page can point its own name at this machine, and would then pass for a local client.
        if not self._token and not is_loopback(_host_name(headers.get("host", "localhost"))):
            return 403, "with no token, the service answers only as localhost. Set REFREE_TOKEN."
        if method in ("GET", "HEAD"):
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode("latin-1"), self._token.encode())
        ):
            return 401, "send the token, as the header `Authorization: Bearer TOKEN`."
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 15 or int(length) > MOST_BYTES):
            return 413, _TOO_LARGE
        if not headers.get("content-type", "").lower().startswith("application/json"):
            return 415, "send JSON, with the header `Content-Type: application/json`."
        return None


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
