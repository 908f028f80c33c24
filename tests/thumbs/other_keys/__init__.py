"""A project whose users are a child model, and whose items have text keys."""
