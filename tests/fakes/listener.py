import socket
import threading
from http.server import ThreadingHTTPServer


class Listener(ThreadingHTTPServer):
    """A loopback server that stops at once. `serve_forever` polls, which every test would wait for."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self._is_stopped = False
        self._accepting = threading.Thread(target=self._accept, daemon=True)

    def start(self):
        self._accepting.start()

    def stop(self):
        self._is_stopped = True
        with socket.socket() as waking:
            waking.connect_ex(self.server_address)
            self._accepting.join()
        self.server_close()

    def verify_request(self, request, client_address):
        return not self._is_stopped

    def _accept(self):
        while not self._is_stopped:
            self.handle_request()
