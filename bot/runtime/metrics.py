"""The optional endpoint for health checks and Prometheus. It listens on loopback only."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import accumulate

from bot.errors import UsageError

BUCKETS = (0.01, 0.05, 0.25, 1.0, 3.0)

Gauges = dict[str, float]


class Metrics:
    """How the interactions ended, and how long they took."""

    def __init__(self) -> None:
        self.outcomes = Counter({"answered": 0, "refused": 0, "failed": 0})
        self._buckets = [0] * (len(BUCKETS) + 1)
        self._seconds = 0.0

    def count(self, outcome: str, seconds: float) -> None:
        self.outcomes[outcome] += 1
        self._buckets[bisect_left(BUCKETS, seconds)] += 1
        self._seconds += seconds

    def exposition(self, gauges: Gauges) -> str:
        """Prometheus's text format."""
        total, times = "tinkertoe_interactions_total", "tinkertoe_answer_seconds"
        buckets = zip((*BUCKETS, "+Inf"), accumulate(self._buckets), strict=True)
        lines = [
            f"# TYPE {total} counter",
            *(f'{total}{{outcome="{outcome}"}} {n}' for outcome, n in self.outcomes.items()),
            f"# TYPE {times} histogram",
            *(f'{times}_bucket{{le="{bound}"}} {n}' for bound, n in buckets),
            f"{times}_sum {self._seconds}",
            f"{times}_count {self.outcomes.total()}",
        ]
        for name, value in gauges.items():
            number = "+Inf" if value == math.inf else float(value)
            lines += [f"# TYPE tinkertoe_{name} gauge", f"tinkertoe_{name} {number}"]
        return "\n".join(lines) + "\n"


@asynccontextmanager
async def endpoint(
    port: int, metrics: Metrics, read_gauges: Callable[[], Awaitable[Gauges]]
) -> AsyncIterator[None]:
    from aiohttp import web

    async def health(_: web.Request) -> web.Response:
        gauges = await read_gauges()
        down = [name for name in ("discord", "database") if not gauges[f"{name}_up"]]
        return web.json_response({"ok": not down, "down": down}, status=503 if down else 200)

    async def prometheus(_: web.Request) -> web.Response:
        return web.Response(text=metrics.exposition(await read_gauges()))

    application = web.Application()
    application.add_routes([web.get("/health", health), web.get("/metrics", prometheus)])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise UsageError(f"cannot listen on METRICS_PORT {port}: {error.strerror}") from None
        yield
    finally:
        await runner.cleanup()
