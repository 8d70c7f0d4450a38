"""Only whoever has the address may use the page, and no other site may use it through their browser."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

LOOPBACK = "127.0.0.1"
_HTTP_PORT = 80
_REFUSAL = "Open the whole address that 'ruleproof open' printed.\n"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_same(given: str, secret: str | None) -> bool:
    return secret is not None and secrets.compare_digest(given.encode(), secret.encode())


@dataclass
class Guard:
    """The token is the first part of every path. A cookie would also go to any other server on this machine.

    A browser is started with the `ticket`, which works once, as other users can read the arguments of a process.
    """

    app: WSGIApplication
    token: str
    port: int = 0
    ticket: str | None = None

    def address(self, secret: str) -> str:
        return f"http://{LOOPBACK}:{self.port}/{secret}/"

    def _is_from_here(self, environ: WSGIEnvironment) -> bool:
        """Another site can give its own name to this address, but cannot change these two headers."""
        suffix = "" if self.port == _HTTP_PORT else f":{self.port}"
        host = environ.get("HTTP_HOST", "").lower()
        is_own_origin = environ.get("HTTP_ORIGIN", f"http://{host}") == f"http://{host}"
        return host in (LOOPBACK + suffix, f"localhost{suffix}") and is_own_origin

    def _app_for(self, environ: WSGIEnvironment) -> WSGIApplication:
        secret, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if self._is_from_here(environ):
            if _is_same(secret, self.token):
                environ.update(SCRIPT_NAME=f"/{self.token}", PATH_INFO=slash + rest)
                return self.app
            if _is_same(secret, self.ticket):
                self.ticket = None
                return redirect(self.address(self.token))
        return Response(_REFUSAL, 403, HEADERS)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app_for(environ)(environ, start_response)
