"""Monitoring endpoints: liveness, readiness and Prometheus metrics."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire import channels
from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response
from pitchwire.dashboards.gateway.status import GatewayStatus, compute_status
from pitchwire.engine.error_view import MATCH_BUILDER, Faults
from pitchwire.state.store import Store, StoreUnavailableError, WorkerReport


def _count_timeouts(report: WorkerReport) -> int:
    return len(report.timed_out_calls)


_WORKER_GAUGES: tuple[tuple[str, str, Callable[[WorkerReport], float]], ...] = (
    ("lag_messages", "Consumer lag of the worker, in Kafka messages.", lambda report: report.lag),
    (
        "latency_seconds",
        "Latency from publication to storage of the worker's last batch.",
        lambda report: report.latency,
    ),
    ("partitions", "Partitions assigned to the worker.", lambda report: report.partitions),
    ("processor_timeouts", "Timed-out processor calls.", _count_timeouts),
)


class HealthApi(Collector):
    """The routes for probes, and the collector behind `/metrics`."""

    def __init__(self, services: GatewayServices) -> None:
        self._services = services
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        services.hub.observe_latency = Histogram(
            "pitchwire_delivery_latency_seconds",
            "Latency from the start of an update's write to its fan-out to subscribers.",
            buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5),
            registry=self._registry,
        ).observe

    def create_routes(self) -> list[Route]:
        """Return the probe, metrics and status routes."""
        return [
            Route("/healthz", self.check_liveness),
            Route("/readyz", self.check_readiness),
            Route("/metrics", self.get_metrics),
            Route("/api/status", lambda _: create_json_response(compute_status(self._services))),
        ]

    async def check_liveness(self, request: Request) -> Response:
        """Respond with 200, or with 503 if a processor call has timed out."""
        if calls := self._services.registry.timed_out_calls:
            # This route needs no token, so it names no competition or match.
            names = ", ".join(sorted({call.processor for call in calls}))
            return create_json_response(
                {"status": "stuck", "error": f"processor {names} timed out"}, 503
            )
        return create_json_response({"status": "alive"})

    def check_readiness(self, request: Request) -> Response:
        """Respond with 200, or with 503 if the views are frozen or the hub's epoch is stale."""
        if frozen_reason := self._services.get_frozen_reason():
            return create_json_response({"status": "frozen", "error": frozen_reason}, 503)
        is_current = self._services.store.read_head().epoch == self._services.hub.epoch
        return (
            create_json_response({"status": "ready"})
            if is_current
            else create_json_response({"status": "catching up"}, 503)
        )

    def get_metrics(self, request: Request) -> Response:
        """Respond with the metrics in Prometheus's text format."""
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics, even during a store outage, when they are most needed."""
        hub = self._services.hub
        current_status = None
        yield GaugeMetricFamily("pitchwire_clients", "Open websockets.", len(hub.listeners))
        yield CounterMetricFamily("pitchwire_updates", "Updates published.", hub.seq)
        timeout_count = len(self._services.registry.timed_out_calls)
        help_text = "Processor calls that timed out in this process."
        yield GaugeMetricFamily("pitchwire_processor_timeouts", help_text, timeout_count)
        with suppress(StoreUnavailableError):
            current_status = compute_status(self._services)
            yield _collect_failing_matches(self._services.store)
        yield GaugeMetricFamily(
            "pitchwire_store_readable", "1 if the store is readable.", bool(current_status)
        )
        is_writable = bool(current_status and not current_status.trouble)
        yield GaugeMetricFamily(
            "pitchwire_store_writable", "1 if the store is writable.", is_writable
        )
        if current_status:
            yield from _collect_store_metrics(current_status)
            yield from _collect_worker_metrics(current_status, self._services.registry.fingerprint)


def _collect_failing_matches(store: Store) -> Metric:
    help_text = "1 while a match cannot be built from its records, and its views are stale."
    gauge = GaugeMetricFamily("pitchwire_match_failing", help_text, labels=["competition", "match"])
    for update in store.read_views(store.find_channels(["competition/*/faults"])):
        for fault in msgspec.json.decode(update.view or b"", type=Faults).faults:
            for match_id in fault.matches if fault.processor == MATCH_BUILDER else ():
                gauge.add_metric([channels.parse_competition(update.channel), match_id], 1)
    return gauge


def _collect_store_metrics(current_status: GatewayStatus) -> Iterator[Metric]:
    yield CounterMetricFamily("pitchwire_rejected", "Records rejected.", current_status.rejected)
    yield GaugeMetricFamily(
        "pitchwire_lag_updates", "Stored updates not yet fanned out.", current_status.lag_updates
    )
    if (kafka_lag := current_status.lag_kafka_updates) is not None:
        yield GaugeMetricFamily(
            "pitchwire_lag_kafka_updates", "Stored updates not yet copied to Kafka.", kafka_lag
        )
    help_text = "1 while a processor is failing, and its views are stale."
    failing = GaugeMetricFamily(
        "pitchwire_processor_failing", help_text, labels=["competition", "processor"]
    )
    for fault in current_status.failing:
        failing.add_metric([fault.competition, fault.processor], 1)
    yield failing
    help_text = "Seconds since the last action or clock reading of a match in play."
    ages = GaugeMetricFamily(
        "pitchwire_feed_age_seconds", help_text, labels=["competition", "match"]
    )
    for feed in current_status.feeds:
        ages.add_metric([feed.competition, feed.match], feed.age)
    yield ages


def _collect_worker_metrics(
    current_status: GatewayStatus, gateway_fingerprint: str
) -> Iterator[Metric]:
    workers = current_status.workers or {}
    if current_status.workers is not None:
        help_text = "Workers that have reported in the last ten seconds."
        yield GaugeMetricFamily("pitchwire_workers", help_text, len(workers))
    for name, help_text, get_value in _WORKER_GAUGES:
        gauge = GaugeMetricFamily(f"pitchwire_worker_{name}", help_text, labels=["worker"])
        for worker, report in workers.items():
            gauge.add_metric([worker], get_value(report))
        yield gauge
    help_text = "Workers whose processors, models or settings differ from this gateway's."
    mismatch_count = sum(report.fingerprint != gateway_fingerprint for report in workers.values())
    yield GaugeMetricFamily("pitchwire_fingerprint_mismatches", help_text, mismatch_count)
