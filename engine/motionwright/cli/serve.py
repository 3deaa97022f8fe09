"""`motionwright serve`: keep a warm engine behind a loopback socket."""

import os
import secrets
from typing import Annotated

import typer

from .shot_options import Device


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    device: Device = "auto",
) -> None:
    """Serve jobs to programs on this computer that know the secret.

    The secret is MOTIONWRIGHT_SECRET if that is set; otherwise a new one is made and printed.
    """
    from ..server import server
    from ..wire import protocol

    secret = os.environ.get(protocol.SECRET_VARIABLE)
    if not secret:
        secret = secrets.token_hex()
        print(f"Secret: {secret}", flush=True)
    server.serve(secret, port, device)
