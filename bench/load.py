"""A small HTTP load generator, so that the two cores go to the server and its database."""

import asyncio
import itertools
import re
import time
from dataclasses import dataclass
from random import getrandbits
from urllib.parse import urlsplit

import numpy as np
import uvloop


@dataclass
class Load:
    requests: int
    rate: float
    p99: float
    slowest: float


def post_for(seconds, *, url, key, bodies, connections, idempotent=False):
    """Posts the bodies in a cycle over kept-alive connections. Every reply must be 201."""
    target = urlsplit(url)
    head = (
        f"POST {target.path} HTTP/1.1\r\nHost: {target.netloc}\r\nAuthorization: Bearer {key}\r\n"
        "Content-Type: application/json\r\n%bContent-Length: %d\r\n\r\n"
    ).encode()

    def request(body):
        unique = b"Idempotency-Key: %032x\r\n" % getrandbits(128) if idempotent else b""
        return head % (unique, len(body)) + body

    requests = map(request, itertools.cycle(bodies))
    latencies = []

    async def connection(stop):
        reader, writer = await asyncio.open_connection(target.hostname, target.port)
        while (sent := time.perf_counter()) < stop:
            writer.write(next(requests))
            headers = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            latencies.append(time.perf_counter() - sent)
            assert headers.startswith(b"HTTP/1.1 201"), (headers, body)
        writer.close()

    async def run():
        start = time.perf_counter()
        await asyncio.gather(*(connection(start + seconds) for _ in range(connections)))
        return time.perf_counter() - start

    elapsed = uvloop.run(run())
    return Load(len(latencies), len(latencies) / elapsed, *np.quantile(latencies, [0.99, 1]))
