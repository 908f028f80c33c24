"""Running the service: status, alerts, schedules, metrics and moderation."""
