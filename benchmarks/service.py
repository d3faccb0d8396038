"""The HTTP service, with clients that each send one text of group traffic at a time, beside the baseline.

The clients run in this process and the service in another, so they compete for the machine.
"""

import asyncio
import json
import multiprocessing
import socket
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import aiohttp
import numpy as np
import typer

from amhate import Classifier
from amhate.service.server import bind, serve_on
from benchmarks.traffic import DATA, Traffic


def _serve(listener: socket.socket, device: str) -> None:
    serve_on(listener, Classifier.load(device=device, cache=False), None)


async def _load(url: str, texts: list[str], clients: int) -> tuple[float, list[float]]:
    """Answers a second, and how long each took. A refusal ends the run."""
    delays = []

    async def client(session: aiohttp.ClientSession, queue: Iterator[str]) -> None:
        for text in queue:
            sent = time.perf_counter()
            async with session.post("/v1/classify", json={"texts": [text]}) as response:
                await response.json()
            delays.append(time.perf_counter() - sent)

    async with aiohttp.ClientSession(
        url, raise_for_status=True, connector=aiohttp.TCPConnector(limit=0)
    ) as session:
        # The first answer waits for the model to load.
        await client(session, iter(["ሰላም"]))
        delays.clear()
        queue, start = iter(texts), time.perf_counter()
        await asyncio.gather(*(client(session, queue) for _ in range(clients)))
        return len(texts) / (time.perf_counter() - start), delays


def main(
    data: Path = DATA, requests: int = 15_000, clients: int = 32, peer_texts: int = 400, device: str = "cpu"
) -> None:
    """Sends REQUESTS distinct texts, then times the baseline on the first PEER_TEXTS of them."""
    texts = list(dict.fromkeys(islice(Traffic(data).group(), 2 * requests)))[:requests]
    with bind("127.0.0.1", 0, None) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        service = multiprocessing.get_context("spawn").Process(target=_serve, args=[listener, device])
        service.start()
    try:
        ours, delays = asyncio.run(_load(url, texts, clients))
    finally:
        service.terminate()
        service.join()
    # Imported here, since the service's process imports this module too and has no use for torch.
    from benchmarks.peers import WARM_UP, baseline, rate

    theirs = rate(baseline(), texts[: peer_texts + WARM_UP])
    median, p99 = 1000 * np.percentile(delays, [50, 99])
    figures = {"answers_a_second": ours, "p50_ms": median, "p99_ms": p99}
    figures |= {"baseline_a_second": theirs, "times_baseline": ours / theirs}
    print(
        json.dumps(
            {"clients": clients, "requests": len(texts)} | {k: round(v, 1) for k, v in figures.items()}
        )
    )


if __name__ == "__main__":
    typer.run(main)
