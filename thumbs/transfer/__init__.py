"""Moving likes in from files and out to them."""
