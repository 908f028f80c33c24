"""The rivals' Django project on the product's web server, for the view that does nothing."""

import sys

from thumbsite.server import serve

if __name__ == "__main__":
    serve("benchmarks.rivals.wsgi.application", host="127.0.0.1", port=int(sys.argv[1]), workers=2)
