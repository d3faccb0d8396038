"""Prometheus metrics. Their labels come from fixed sets, never from a request."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("amhate_service_requests", "Answers.", ["route", "status"], registry=registry)
        self.seconds = Histogram("amhate_service_request_seconds", "Latency.", ["route"], registry=registry)
        self.texts = Counter("amhate_service_texts", "Texts classified.", ["label"], registry=registry)
        self.queue = Gauge("amhate_service_queue_ratio", "How full the queue is, 0 to 1.", registry=registry)


class Metered:
    """Middleware that counts and times each answer."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, counted)
