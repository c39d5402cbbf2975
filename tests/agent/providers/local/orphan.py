"""Starts a server in a process of its own, and kills that process."""

import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

_PARENT = """
import asyncio, pathlib, sys
from agent.providers.local.server import LocalServer
from agent.providers.local.weights import Weights

async def main():
    server = await LocalServer.start(Weights(pathlib.Path(sys.argv[1]), "model"))
    print(server.base_url, flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


def is_listening(base_url):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", urlsplit(base_url).port)) == 0


def outlives_its_parent(path):
    with subprocess.Popen([sys.executable, "-c", _PARENT, path], stdout=subprocess.PIPE, text=True) as parent:
        try:
            base_url = parent.stdout.readline()
            assert is_listening(base_url)
        finally:
            parent.kill()
    deadline = time.monotonic() + 30
    while is_listening(base_url) and time.monotonic() < deadline:
        time.sleep(0.02)
    return is_listening(base_url)
