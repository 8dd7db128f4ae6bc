"""`/metrics`. The OpenTelemetry exporter drops exemplars, which lead from a spike to a trace, so they are put back."""

from collections.abc import Iterator, Mapping
from typing import Any

from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics.export import MetricsData, Sum
from prometheus_client import CollectorRegistry, Metric, ProcessCollector
from prometheus_client.exposition import choose_encoder
from prometheus_client.samples import Exemplar

_Series = tuple[str, frozenset[tuple[str, Any]]]


class Scraper(PrometheusMetricReader):
    def __init__(self) -> None:
        self._families = CollectorRegistry()
        self._exemplars: dict[_Series, Exemplar] = {}
        """The latest of each counter's series. The SDK gives each only once."""
        super().__init__(registry=self._families)
        ProcessCollector(registry=self._families)

    def page(self, accept: str) -> tuple[bytes, str]:
        """The text and its media type. Only OpenMetrics, which Prometheus asks for, has exemplars."""
        encode, media_type = choose_encoder(accept)
        registry = CollectorRegistry()
        registry.register(_WithExemplars(self._families, self._exemplars))
        return encode(registry), media_type

    def _receive_metrics(self, metrics_data: MetricsData, timeout_millis: float = 10_000, **options: Any) -> None:
        super()._receive_metrics(metrics_data, timeout_millis, **options)
        scopes = (scope for resource in metrics_data.resource_metrics for scope in resource.scope_metrics)
        for metric in (metric for scope in scopes for metric in scope.metrics if isinstance(metric.data, Sum)):
            for point in metric.data.data_points:
                for each in point.exemplars:
                    ids = {"trace_id": f"{each.trace_id:032x}", "span_id": f"{each.span_id:016x}"}
                    exemplar = Exemplar(ids, each.value, each.time_unix_nano / 1e9)
                    self._exemplars[_series(metric.name, point.attributes or {})] = exemplar


class _WithExemplars:
    def __init__(self, families: CollectorRegistry, exemplars: Mapping[_Series, Exemplar]) -> None:
        self._families, self._exemplars = families, exemplars

    def collect(self) -> Iterator[Metric]:
        for family in self._families.collect():
            family.samples = [
                sample._replace(exemplar=self._exemplars.get(_series(family.name, sample.labels)))
                for sample in family.samples
            ]
            yield family


def _series(name: str, labels: Mapping[str, Any]) -> _Series:
    own = ((key.replace(".", "_"), value) for key, value in labels.items() if not key.startswith("otel_scope_"))
    return name.replace(".", "_"), frozenset(own)
