"""The HTTP side of the fake model server."""

import json
import select
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from tests.fakes.replies import HttpError, Raw
from tests.fakes.streams import frames

_APIS = {"/v1/messages": "anthropic", "/v1/responses": "responses", "/v1/chat/completions": "chat"}


class ModelHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._look_up(None)

    def _look_up(self, body):
        found = self.server.fake.look_up(self.path, body)
        self._send_json(404 if found is None else 200, found or {"error": {"message": "Not Found"}})

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        api = _APIS.get(self.path.partition("?")[0])
        if api is None:
            self._look_up(json.loads(content))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        received, reply = self.server.fake.answer(api, json.loads(content), headers, self.path)
        if isinstance(reply, HttpError):
            self._send_json(reply.status, reply.body(api), reply.headers)
        elif isinstance(reply, Raw):
            self._send(reply.status, reply.body, {"Content-Type": reply.content_type})
        else:
            try:
                self._stream(
                    frames(received, reply, next(self.server.numbers), self.server.fake.flavour), reply
                )
            except ConnectionError:
                received.abandoned.set()
                raise

    def _send_json(self, status, body, headers=None):
        self._send(status, json.dumps(body).encode(), {"Content-Type": "application/json", **(headers or {})})

    def _send(self, status, content, headers):
        self._start(status, headers | {"Content-Length": str(len(content))})
        self.wfile.write(content)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, events, reply):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        chunks = [b"%x\r\n%b\r\n" % (len(event), event) for event in events]
        for chunk in chunks if reply.delay else [b"".join(chunks)]:
            self._wait(reply.delay)
            self.wfile.write(chunk)
        while reply.ending == "hang":
            self._wait(0.05)
        if reply.ending == "broken":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _wait(self, seconds):
        """A client has nothing to say during a reply, so a readable socket is a closed one."""
        if select.select([self.connection], [], [], seconds)[0] or self.server.fake.is_closed:
            raise ConnectionAbortedError
