"""Serving the page on loopback."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from waitress.server import create_server

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.web.app import app_for
from ruleproof.web.guard import LOOPBACK, Guard
from ruleproof.web.workspace import Workspace

_THREADS = 8  # more than a browser's connections to one host, so that Stop never waits


@contextmanager
def serving(space: Workspace, port: int) -> Iterator[Guard]:
    """On threads of its own, which end with the process, so that no signal lands in the server.

    A `port` of 0 takes a free one.
    """
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise OptionError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; choose another") from None
    guard = Guard(app_for(space), space.token, listener.getsockname()[1], secrets.token_urlsafe())
    logging.getLogger("waitress").setLevel(logging.ERROR)
    server = create_server(guard, sockets=[listener], threads=_THREADS, max_request_body_size=limits.UPLOAD_BYTES)
    threading.Thread(target=server.run, daemon=True).start()
    try:
        yield guard
    finally:
        space.private.remove()
