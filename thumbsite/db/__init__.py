"""Django's database back ends, made to ride out outages."""
