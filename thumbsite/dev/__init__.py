"""A whole private installation on one machine, for development, tests and benchmarks."""
