#!/usr/bin/env python3
"""Run a management command from the checkout."""

import os
import sys
from pathlib import Path

VENV_PYTHON = Path(__file__).resolve().parent / ".venv" / "bin" / "python"

if __name__ == "__main__":
    if sys.prefix == sys.base_prefix and VENV_PYTHON.exists():  # No need to activate .venv.
        os.execv(VENV_PYTHON, [str(VENV_PYTHON), *sys.argv])

    from thumbsite.__main__ import main

    main()
