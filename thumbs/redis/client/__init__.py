"""Reaching Redis: one server, a Sentinel set or a cluster."""
