"""Items' owners, groups and openness, and what follows when they change."""
