"""A proxy in front of a test's server, which fails in the ways that networks and gateways do."""

import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.servers import PLAIN_HTTP

_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "content-encoding", "connection")


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def stores(self):
        return self.method == "POST" and "dry_run" not in self.path


def forward(exchange):
    exchange.reply(*exchange.ask_server())


def drop_request(exchange):
    """The server never hears of it."""


def drop_reply(exchange):
    """The server carries it out, and the client never hears."""
    exchange.ask_server()


def cut_reply(exchange):
    exchange.reply(*exchange.ask_server(), share=0.5)


def answer(status, headers=None, body=b"<html>Not a ledger</html>"):
    return lambda exchange: exchange.reply(status, headers or {}, body)


def rewrite(change):
    def act(exchange):
        status, headers, body = exchange.ask_server()
        exchange.reply(status, headers, change(body))

    return act


def after(action):
    """Lets something happen between a request's setting out and its arrival."""

    def act(exchange):
        action()
        forward(exchange)

    return act


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Seen(self.command, self.path, headers, body)
        self.server.seen.append(self.seen)
        scripted = self.server.script and self.server.applies(self.seen)
        (self.server.script.popleft() if scripted else forward)(self)

    do_POST = do_DELETE = do_GET  # noqa: N815

    def ask_server(self):
        seen = self.seen
        headers = {k: v for k, v in seen.headers.items() if k not in _OWN_HEADERS}
        reply = self.server.upstream.request(
            seen.method, seen.path, headers=headers, content=seen.body
        )
        return reply.status_code, reply.headers, reply.content

    def reply(self, status, headers, body, share=1):
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in _OWN_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: int(len(body) * share)])


class Proxy(ThreadingHTTPServer):
    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = httpx.Client(base_url=server_url, **PLAIN_HTTP)
        self.seen = []
        self.will()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def will(self, *script, on=lambda seen: True):
        """What to do with the next requests that `on` picks. After that it forwards."""
        self.script, self.applies = deque(script), on

    def will_on_writes(self, *script):
        self.will(*script, on=lambda seen: seen.stores)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.upstream.close()
