"""A web server on loopback, and a stand-in for the internet that sends every request to it."""

import json
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.fakes.listener import Listener
from tests.fakes.printed import picture

PUBLIC_ADDRESS = "1.2.3.4"  # only ever recorded: FakeInternet connects to loopback instead


@dataclass(frozen=True)
class Reply:
    body: bytes | Iterable[bytes] = b""  # an iterable is sent chunked
    content_type: str = "text/html"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    method: str
    host: str
    path: str
    params: dict[str, str]
    headers: Message
    body: bytes


def json_reply(value, status=200, headers=None):
    return Reply(json.dumps(value).encode(), "application/json", status, headers or {})


def redirect(location, **headers):
    return Reply(status=302, headers={"Location": location, **headers})


def article(text, title="A page", head=""):
    return (
        f"<html><head>{head}<title>{title}</title></head><body><article><p>{text}</p></article></body></html>"
    )


def pdf(*pages):
    """A PDF with one line of text a page. An empty string makes a scanned page."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        drawing = f"BT /F 12 Tf 72 700 Td ({text}) Tj ET" if text else picture()
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


class FakeWeb:
    """`routes` maps "/path", "host/path" or "host" to a Reply, or to a function from a Visit to one."""

    def __init__(self):
        self.routes = {}
        self.visits = []
        self._server = Listener(_Handler)
        self._server.web = self
        self.port = self._server.server_port

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def answer(self, visit):
        self.visits.append(visit)
        names = (visit.host + visit.path, visit.host, visit.path)
        route = next(filter(None, map(self.routes.get, names)), Reply(status=404))
        return route(visit) if callable(route) else route


class FakeInternet:
    """Names resolve to `addresses[name]`, or else to a public address. Every request ends up at `web`."""

    def __init__(self, web, monkeypatch, own_ports=()):
        """`own_ports` are those of the test's other servers, which are reached as they are."""
        self.addresses = {}
        self.dead_addresses = set()
        self.dialled = []  # (the address that a request was meant for, the name that TLS would verify)
        resolve, send = socket.getaddrinfo, httpx.AsyncHTTPTransport.handle_async_request

        def fake_resolve(host, port, *_, **__):
            with suppress(OSError):
                host = socket.inet_ntoa(socket.inet_aton(host))  # the odd spellings that a resolver accepts
                return resolve(host, port, type=socket.SOCK_STREAM)
            found = [host] if ":" in host else self.addresses.get(host, [PUBLIC_ADDRESS])
            if not found:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in found]

        async def fake_send(transport, request):
            self.dialled.append((request.url.host, request.extensions.get("sni_hostname")))
            if request.url.host in self.dead_addresses:
                raise httpx.ConnectError("Connection refused")
            if request.url.port in own_ports:
                return await send(transport, request)
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=web.port)
            return await send(transport, request)

        monkeypatch.setattr(socket, "getaddrinfo", fake_resolve)
        monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", fake_send)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        visit = Visit(
            self.command, self.headers["Host"], url.path, dict(parse_qsl(url.query)), self.headers, body
        )
        with suppress(ConnectionError):
            self._send(self.server.web.answer(visit))

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass

    def _send(self, reply):
        is_whole = isinstance(reply.body, bytes)
        framing = {"Content-Length": len(reply.body)} if is_whole else {"Transfer-Encoding": "chunked"}
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": reply.content_type,
            "Connection": "close",
            **framing,
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        if is_whole:
            self.wfile.write(reply.body)
            return
        for chunk in reply.body:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
