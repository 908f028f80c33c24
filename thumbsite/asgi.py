"""The ASGI application, which `serve` runs."""

import gc

from thumbsite import wsgi  # It sets Django up.

# isort: split
from thumbs.cache import merging
from thumbsite.front.app import Front

merging.prepare()
application = Front(wsgi.application)

gc.freeze()
