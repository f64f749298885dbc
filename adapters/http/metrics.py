"""One process's Prometheus metrics. Every label has a fixed set of values."""

import asyncio

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from moothall.application.app import Application, CallFigures

_REQUEST_SECONDS = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300)
_CALL_SECONDS = (0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)


class Metrics:
    def __init__(self, application: Application) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Histogram(
            "moothall_http_request_seconds",
            "Time until a response begins.",
            ["method", "route", "status"],
            buckets=_REQUEST_SECONDS,
            registry=registry,
        )
        self._calls = Histogram(
            "moothall_model_call_seconds",
            "Calls to models that were recorded, by `ok` or their fault.",
            ["provider", "outcome"],
            buckets=_CALL_SECONDS,
            registry=registry,
        )
        self._tokens = Counter(
            "moothall_model_tokens",
            "Tokens, as providers reported them.",
            ["provider", "direction"],
            registry=registry,
        )
        self.streams = Gauge("moothall_open_streams", "Open event streams.", registry=registry)
        self._length = Gauge("moothall_log_events", "The log's last position.", registry=registry)
        self._running = Gauge("moothall_runs", "Debates that this process runs.", registry=registry)
        self._backlog = Gauge("moothall_backlog", "Debates running or waiting.", registry=registry)
        self._application = application
        application.on_model_call(self._count_call)

    async def scrape(self) -> bytes:
        load = await self._application.load()
        self._running.set(load.running)
        self._backlog.set(load.backlog)
        self._length.set(load.events)
        return await asyncio.to_thread(generate_latest, self._registry)

    def answered(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).observe(seconds)

    def _count_call(self, call: CallFigures) -> None:
        """By provider, since callers can make up any number of models."""
        self._calls.labels(call.provider, call.fault or "ok").observe(call.latency_ms / 1000)
        if usage := call.usage:
            self._tokens.labels(call.provider, "input").inc(usage.input_tokens or 0)
            self._tokens.labels(call.provider, "output").inc(usage.output_tokens or 0)
