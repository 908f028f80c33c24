"""All that moves changes from Redis into MySQL."""
