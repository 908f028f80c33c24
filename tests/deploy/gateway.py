"""The real nginx with deploy/nginx/, changed only in its addresses and paths."""

import os
import subprocess

from tests.deploy.files import DEPLOY, Listener, program
from thumbsite.dev.process import free_port


def nginx(folder, upstream, *, site="", changes=None, ipv6=False):
    """Make nginx for the front of a port. `site` is a file for its site folder."""
    port = free_port()
    config = (DEPLOY / "nginx/gateway.conf").read_text()
    for old, new in {
        "web:8000": f"127.0.0.1:{upstream}",
        "listen 8080": f"listen 127.0.0.1:{port}",
        "listen [::]:8080;": f"listen [::1]:{port};" if ipv6 else "",
        "/var/log/nginx": str(folder),
        "/etc/nginx/site/*": f"{folder}/site*",
        **(changes or {}),
    }.items():
        assert old in config
        config = config.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temp = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "site.conf").write_text(site)
    (main := folder / "nginx.conf").write_text(
        f"daemon off; {user} pid {folder}/own.pid; error_log stderr; events {{}}\n"
        f"http {{ {temp} types {{ text/css css; }}\n{config}}}"
    )
    command = [program("nginx"), "-e", "stderr", "-c", str(main)]
    return Listener("nginx", folder, command, port=port)


def tls_site(folder):
    """Give the origin and the site file for HTTPS, with a new certificate in `fullchain.pem`."""
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *certify.split(), *names.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    tls = (DEPLOY / "nginx/tls.conf").read_text()
    tls = tls.replace("listen [::]:8443 ssl;", "")
    tls = tls.replace("8443", address).replace("/etc/nginx/tls", str(folder))
    return f"https://{address}", tls
