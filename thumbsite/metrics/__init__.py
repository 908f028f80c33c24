"""Prometheus metrics: counting requests, adding up the web processes, and serving /metrics."""
