"""Speaking to the database."""
