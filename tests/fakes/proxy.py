"""A proxy on loopback that speaks HTTP and SOCKS5. Whatever it is asked for, it connects to one FakeWeb."""

import socket
import ssl
import threading
from base64 import b64decode
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import trustme


class FakeProxy:
    """It ends TLS itself, with a certificate from its own authority, as a company's proxy does."""

    def __init__(self, web):
        self.web = web
        self.authority = trustme.CA()
        self.asked = []  # (host, port)
        self.login = None  # "user:password", if it demands one
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _Handler)
        self._server.daemon_threads = True
        self._server.proxy = self
        self.address = f"127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(StreamRequestHandler):
    rbufsize = 0  # so that nothing of the tunnel is read ahead

    def handle(self):
        with suppress(OSError):
            first = self.rfile.read(1)
            self._socks() if first == b"\x05" else self._http(first)

    def _socks(self):
        read = self.rfile.read
        read(read(1)[0])
        self.wfile.write(b"\x05\x00")
        kind = read(4)[3]
        if kind == 3:
            host = read(read(1)[0]).decode()
        else:
            host = socket.inet_ntoa(read(4)) if kind == 1 else socket.inet_ntop(socket.AF_INET6, read(16))
        port = int.from_bytes(read(2))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self._relay(host, port)

    def _http(self, head):
        while line := self.rfile.readline():
            head += line
            if line == b"\r\n":
                break
        method, target, _ = head.decode().split(" ", 2)
        login = b64decode(head.partition(b"Proxy-Authorization: Basic ")[2].partition(b"\r")[0]).decode()
        if login != (self.server.proxy.login or ""):
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            host, _, port = target.rpartition(":")
            self._relay(host, int(port))
        else:
            self._relay(urlsplit(target).hostname, urlsplit(target).port or 80, head)

    def _relay(self, host, port, head=b""):
        proxy, client = self.server.proxy, self.connection
        proxy.asked.append((host, port))
        if port == 443:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            proxy.authority.issue_cert(host).configure_cert(context)
            client = context.wrap_socket(client, server_side=True)
        with client, socket.create_connection(("127.0.0.1", proxy.web.port)) as site:
            site.sendall(head or client.recv(65_536))  # one GET: FakeWeb closes after each reply
            while data := site.recv(65_536):
                client.sendall(data)
