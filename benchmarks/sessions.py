"""Sign users 1…N in as Django's `login` does, and print their session keys. Needs the settings."""

import sys
from importlib import import_module

import django
from django.conf import settings
from django.contrib import auth
from django.db import transaction

if __name__ == "__main__":
    django.setup()
    with transaction.atomic():
        for user in auth.get_user_model().objects.filter(pk__lte=sys.argv[1]):
            session = import_module(settings.SESSION_ENGINE).SessionStore()
            session[auth.SESSION_KEY] = str(user.pk)
            session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
            session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
            session.create()
            print(session.session_key)
