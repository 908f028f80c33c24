"""A project whose users, which are also its items, have UUID keys."""
