"""The site: server-rendered pages."""
