"""The sidecar: checks over HTTP, an OTLP receiver that grades traces, and metrics for Prometheus."""
