"""The ASGI application, which `serve` runs."""

import gc

from thumbsite import wsgi  # It sets Django up.
from thumbsite.front.app import Front

application = Front(wsgi.application)

gc.freeze()
