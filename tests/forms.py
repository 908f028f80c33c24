"""Filling in and sending a page's form, as a browser without scripts would."""

import re
from copy import deepcopy
from html import unescape
from urllib.parse import urlencode

from django.test import Client

HIDDEN = re.compile(r'<input type="hidden" name="(csrfmiddlewaretoken|version)" value="(.*?)"')


def visitor(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def twin(client):
    """Give a client with the same cookies, for a request whose answer the first never gets."""
    other = visitor()
    other.cookies = deepcopy(client.cookies)
    return other


def filled(page, **fields):
    return {name: unescape(value) for name, value in HIDDEN.findall(page.text)} | fields


def send(client, path, form, **options):
    return client.post(path, urlencode(form), "application/x-www-form-urlencoded", **options)


def submit(client, path, **fields):
    return send(client, path, filled(client.get(path), **fields), follow=True)
