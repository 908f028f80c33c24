"""What differs by database. No module here imports a driver."""
