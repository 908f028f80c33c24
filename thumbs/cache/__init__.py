"""Writing and reading through the cache: a script call, and a load from MySQL when it misses."""

TRIES = 10  # A load is refused when a slice is released meanwhile, so it may take several.
