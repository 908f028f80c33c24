"""Guests in a project that has only thumbs, UUID users, and a sign-in by default."""
