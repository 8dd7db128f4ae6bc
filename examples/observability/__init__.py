"""A dashboard, alerts and a sidecar, with scripted traffic."""
