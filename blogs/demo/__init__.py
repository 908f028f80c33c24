"""Demo data: something to look at on the first start, and something to benchmark."""
