"""Writing and reading through the cache: a script call, and a database load when it misses.

A like is a `writing.Write`, which `trips.perform` takes through `write.lua` into the open slice.
`thumbs.sync.loop` stores that slice later. With no Redis, `direct` stores the like at once.
"""

TRIES = 10  # A load is refused when a slice is released meanwhile, so it may take several.
