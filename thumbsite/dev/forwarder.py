"""A loopback address that can be pointed at another server, as a DNS name can."""

import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from typing import Any

HOST = "127.0.0.1"


class Forwarder(ThreadingTCPServer):
    """New connections go to the port `target`. Those that are open stay where they are."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target: int) -> None:
        super().__init__((HOST, 0), BaseRequestHandler)
        self.port, self.target = self.server_address[1], target
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError), socket.create_connection((HOST, self.target)) as server:
            replies = Thread(target=_copy, args=[server, request], daemon=True)
            replies.start()
            _copy(request, server)
            replies.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
