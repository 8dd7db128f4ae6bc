"""Run the sidecar until it is told to stop."""

import gc
import signal
import socket

import uvicorn

from ..terminal import console
from .app import build_app
from .sidecar import Sidecar

_GRACE_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
"""At the default of 700, the garbage of a check outlives collections, and brings on full ones that stall requests."""
_WARM_UP = [
    {"role": "tool", "name": "rents", "content": '{"rent": 91000, "as_of": "2026-03-01"}'},
    {"role": "assistant", "content": "Rent was AED 91,000 on 1 March 2026, and will rise 12%."},
]


def run(sidecar: Sidecar, listener: socket.socket) -> None:
    """On SIGTERM or SIGINT it finishes the requests under way, grades what it has accepted, and returns."""
    config = uvicorn.Config(
        build_app(sidecar),
        lifespan="on",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,  # longer than clients keep a connection, so that none is closed under a request
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, for whichever handler it found.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    sidecar.guard.check(_WARM_UP)  # patterns compile on first use
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if ":" in host else host
    console(stderr=True).print(f"listening on http://{address}:{port} (policy {sidecar.guard.fingerprint})")
    server.run([listener])
