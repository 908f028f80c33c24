"""The TLS options of DATABASE_URL, as mysqlclient takes them."""

import ssl
from typing import Any

from django.core.exceptions import ImproperlyConfigured

ENCRYPTED = ("REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_MODES = ("DISABLED", "PREFERRED", *ENCRYPTED)
_SWITCH = {"TRUE": "VERIFY_IDENTITY", "1": "VERIFY_IDENTITY", "FALSE": "DISABLED", "0": "DISABLED"}
_FILES = ("ca", "capath", "cert", "key", "cipher")


def translate(options: dict[str, Any]) -> dict[str, Any]:
    """Replace the URL's options about TLS. Refuse any that would go unheeded."""
    plain, given = {}, {}
    for name, value in options.items():
        if "ssl" in name.lower() or "tls" in name.lower():
            given[name.replace("-", "_")] = str(value)
        else:
            plain[name] = value
    if not given:
        return plain
    files = {name: given.pop(f"ssl_{name}") for name in _FILES if f"ssl_{name}" in given}
    implied = _SWITCH.get(given.pop("ssl", "true").upper())
    mode = given.pop("ssl_mode", implied or "").upper().replace("-", "_")
    if given or not implied or mode not in _MODES:
        raise ImproperlyConfigured(
            "DATABASE_URL's options for TLS are ssl=true, ssl-ca, ssl-capath, ssl-cert, ssl-key, "
            f"ssl-cipher and ssl-mode, which is one of {', '.join(_MODES)}."
        )
    names_ca = bool(files.keys() & {"ca", "capath"})
    if names_ca and mode in {"PREFERRED", "REQUIRED"}:
        mode = "VERIFY_CA"
    elif not names_ca and mode.startswith("VERIFY"):  # MySQL's library has no CAs of its own.
        system = ssl.get_default_verify_paths()
        files |= {"ca": system.cafile} if system.cafile else {"capath": system.openssl_capath}
    return {**plain, "ssl_mode": mode, **({"ssl": files} if files else {})}
