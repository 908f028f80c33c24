"""The HTTP API, and the pieces from which other apps build theirs."""
