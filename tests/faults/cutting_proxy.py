"""Stands between a server and PostgreSQL, and cuts connections around their commits."""

import itertools
import socket
import socketserver
import threading
from collections import Counter
from contextlib import suppress


class CuttingProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.upstream, self.port = port, self.server_address[1]
        self.fates, self.cuts = itertools.repeat(None), Counter()
        self.dead_after, self.died = None, threading.Event()
        """A connection that has carried these bytes stays open, but carries no more."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def start_cutting(self):
        self.fates = itertools.cycle([None, None, "before the commit", None, "after the commit"])

    def stop_cutting(self):
        self.fates = itertools.repeat(None)


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as database:
            for end in (database, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.fate = None
            threading.Thread(target=self._answers, args=[database], daemon=True).start()
            with suppress(OSError):
                while message := self.request.recv(65536):
                    self.fate = next(self.server.fates) if b"COMMIT\0" in message else None
                    if self.fate == "before the commit":
                        self.server.cuts[self.fate] += 1
                        break
                    database.sendall(message)
                    if self.server.dead_after and self.server.dead_after in message:
                        self.server.died.set()
                        while self.request.recv(65536):
                            pass
                database.shutdown(socket.SHUT_RDWR)

    def _answers(self, database):
        with suppress(OSError):
            while answer := database.recv(65536):
                if self.fate == "after the commit":
                    self.server.cuts[self.fate] += 1
                    break
                self.request.sendall(answer)
            self.request.shutdown(socket.SHUT_RDWR)
