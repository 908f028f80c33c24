"""Live counts, as server-sent events."""
