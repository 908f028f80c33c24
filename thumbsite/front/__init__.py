"""The ASGI front: an event loop that never blocks, before the threads that do."""
