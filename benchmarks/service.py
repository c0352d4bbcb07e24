"""Time `refree serve` with one client and with 32, beside `refree score` on the same pairs."""

import argparse
import http.client
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.timing import REFREE, run, seconds

CLIENTS = 32
SHORT = {"source": "The lawyer reads the contract.", "target": "Der Anwalt liest den Vertrag."}


@contextmanager
def serving(model: object, *options: str) -> Iterator[tuple[int, int]]:
    """Yield a server's port and process id."""
    command = [*REFREE, "serve", "--port", "0", "-m", str(model), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Serving on"))
            yield int(address.rpartition(":")[2]), server.pid
        finally:
            server.terminate()


def ask(port: int, requests: list[list[dict[str, str]]]) -> list[float]:
    """Send each request in turn, and return how long each took."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    for segments in requests:
        start = time.perf_counter()
        body = json.dumps({"segments": segments})
        connection.request("POST", "/score", body, {"Content-Type": "application/json"})
        assert len(json.load(connection.getresponse())["estimates"]) == len(segments)
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="base")
    parser.add_argument("--pairs", type=int, default=3000)
    given = parser.parse_args()
    # This loads scikit-learn, which would count in the memory of whoever imports `ask`.
    from experiments.measures import rows_by_pair

    rows = [row for own in rows_by_pair("mlqe-da").values() for row in own]
    pairs = [
        {side: row[side] for side in SHORT} for row in random.Random(0).sample(rows, given.pairs)
    ]
    with tempfile.TemporaryDirectory() as folder:
        costs = []
        for part in (pairs[:1], pairs):
            job = Path(folder, "job.jsonl")
            job.write_text("".join(f"{json.dumps(pair)}\n" for pair in part))
            costs.append(run([*REFREE, "score", job, "-m", given.model]).seconds)
    rate = len(pairs) / (costs[1] - costs[0])
    print(f"command line, less its start-up: {rate:.0f} pairs a second")
    with serving(given.model) as (port, _):
        median, slow = 1000 * np.quantile(ask(port, [[SHORT]] * 200), [0.5, 0.99])
        print(f"a lone short pair: median {median:.1f} ms, 99% within {slow:.1f} ms")
        for size in (1, 16):
            requests = [pairs[start : start + size] for start in range(0, len(pairs), size)]
            shares = [requests[client::CLIENTS] for client in range(CLIENTS)]
            with ThreadPoolExecutor(CLIENTS) as pool:
                took = seconds(lambda s=shares: list(pool.map(ask, [port] * CLIENTS, s)), 1)
            own = len(pairs) / took
            print(f"{CLIENTS} clients, {size} a request: {own:.0f} a second, {own / rate:.0%}")


if __name__ == "__main__":
    main()
