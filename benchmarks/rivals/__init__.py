"""What Thumbsite is compared with: likes on a stock Django and DRF stack, and an empty view."""
