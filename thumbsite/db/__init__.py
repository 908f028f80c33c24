"""Django's MySQL back end, made to ride out outages."""
