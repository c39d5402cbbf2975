"""The two Hugging Face endpoints that a download uses, on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # name -> {file name: bytes}
        self.revision = "first"
        self.downloads = []  # (file name, first byte)
        self.honours_ranges = True
        self.corrupts = False
        self.breaks_at = []  # for each download in turn, the byte at which the connection drops
        self.flowing = threading.Event()  # clear it, and a connection hangs where it would have dropped
        self.flowing.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        repo, _, name = path.removeprefix("/cdn")[1:].partition(f"/resolve/{self.server.revision}/")
        files = self.server.repos.get(repo.removeprefix("api/models/"))
        if files is None:
            self.send_error(401)
        elif not name:
            siblings = [
                {"rfilename": name, "lfs": {"sha256": hashlib.sha256(content).hexdigest()}}
                for name, content in files.items()
            ]
            self._begin(200)
            self.wfile.write(json.dumps({"sha": self.server.revision, "siblings": siblings}).encode())
        elif path.startswith("/cdn"):
            self._send_file(name, files[name])
        else:
            self._begin(302, ("Location", f"/cdn{self.path}"))

    def _send_file(self, name, content):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        end = hub.breaks_at.pop(0) if hub.breaks_at else None
        hub.downloads.append((name, start))
        if start >= len(content):
            self.send_error(416)
            return
        self._begin(206 if start else 200, ("Content-Length", len(content) - start))
        self.wfile.write((content[::-1] if hub.corrupts else content)[start:end])
        hub.flowing.wait()

    def _begin(self, status, *headers):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *arguments):
        pass
