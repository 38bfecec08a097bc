"""Starts servers on loopback, and talks to them."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shown import Json

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def call(url: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
    request = urllib.request.Request(url, body, {"Content-Type": content_type})
    with DIRECT.open(request, timeout=60) as reply:
        return bytes(reply.read())


def fetch(url: str, body: Json | None = None) -> Json:
    """Returns an empty object for 404."""
    try:
        return dict(json.loads(call(url, None if body is None else json.dumps(body).encode())))
    except urllib.error.HTTPError as refusal:
        if refusal.code == 404:
            return {}
        raise


@contextmanager
def serve(
    command: list[str], folder: Path, variables: dict[str, str], ready: str
) -> Iterator[None]:
    """Runs a server, with a home of its own, from when `ready` answers until the block ends."""
    folder.mkdir()
    log = folder / "log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": str(folder)} | variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 180
        while not answers(ready):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.5)
        yield
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def answers(url: str) -> bool:
    try:
        call(url)
    except OSError:
        return False
    return True
