"""A JSON service that scores segments."""

import socket
from typing import Unpack

from refree._util.extras import optional
from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree._util.threads import one_blas_thread
from refree.errors import InputError
from refree.formats.streams import PathLike
from refree.model.model import Model, load
from refree.model.scoring import Scorer
from refree.options import ScoringOptions
from refree.server.hosts import is_loopback


@checked_keywords
def serve(
    model: Model | PathLike | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    **options: Unpack[ScoringOptions],
) -> None:
    """Serve until stopped. A request's own `langs` and `spans` replace those given here."""
    if not token and not is_loopback(host):
        raise InputError(
            f"other machines could reach {host or 'that address'}, so it needs a token. Set "
            "REFREE_TOKEN, or give --token."
        )
    uvicorn = optional("uvicorn", "serve")
    optional("fastapi", "serve")
    from refree.server.app import make_app

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error}. Give another --port or --host."
        ) from error
    # Small answers would otherwise wait for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, one_blas_thread(with_scipy=False):
        app = make_app(Scorer.of(load(model), options), token)
        address = f"[{host}]" if family == socket.AF_INET6 else host
        note(f"Serving on http://{address}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
