"""What Thumbsite is compared with: likes on Express, Fastify and stock Django, and django-vote."""
