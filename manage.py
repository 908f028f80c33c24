#!/usr/bin/env python
"""Run a management command from the checkout."""

from thumbsite.__main__ import main

if __name__ == "__main__":
    main()
