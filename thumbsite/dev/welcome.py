"""Load the demo data on the first start, and print what a newcomer needs.

`dev` runs this as a child, because its own settings were read before the stores existed.
"""

import secrets
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse

from thumbsite.dev.home import IMPORT_ROOT

if TYPE_CHECKING:
    from users.models import User


def welcome(*, folder: Path, url: str) -> str:
    from blogs.models import Blog
    from users.models import User

    password_file = folder / "admin-password"
    if not password_file.exists():
        if settings.BLOG_SITE and not Blog.objects.exists():
            call_command("seed_demo", stdout=sys.stderr)
        password = secrets.token_hex(8)
        account, _ = User.objects.get_or_create(username="admin")
        account.is_staff = account.is_superuser = True
        account.set_password(password)
        account.save()
        password_file.write_text(password)

    site = url + settings.LOGIN_REDIRECT_URL
    lines = [f"Thumbsite is running at {site}", "", f"  API       {url}{reverse('docs')}"]
    lines.append(f"  Admin     {url}{reverse('admin:index')}")
    if admin := User.objects.filter(username="admin", is_active=True).first():
        password = password_file.read_text()
        shown = password if admin.check_password(password) else "(the one you set)"
        lines += ["  User      admin", f"  Password  {shown}"]
    lines += ["", *(_like_a_blog(url, admin) or _like_a_hosts_item(url))]
    if (manage := IMPORT_ROOT / "manage.py").exists():
        alias = f"alias thumbsite={shlex.quote(shlex.quote(str(manage)))}"
        lines += ["", "Get the guides' `thumbsite` command in another terminal:", "", f"  {alias}"]
    return "\n".join(lines)


def _like_a_blog(url: str, user: "User | None") -> list[str]:
    from blogs.models import Blog
    from users import tokens

    if not (settings.BLOG_SITE and user and (blog := Blog.objects.order_by("pk").first())):
        return []
    return ["Like a blog:", "", _curl(url, tokens.issue(user)[0], "blog", blog.pk)]


def _like_a_hosts_item(url: str) -> list[str]:
    from thumbs.registry import all_types
    from users import service_keys, tokens
    from users.models import ServiceKey

    item_type = next((each for each in all_types() if each.external), None)
    if not item_type:
        return ["To like items of your own, start again with THUMBS_EXTERNAL_TYPES=video"]
    # The same key at each start, until it is revoked.
    revoked = ServiceKey.objects.exclude(revoked_at=None).filter(name="dev").count()
    secret = service_keys.secret_for(f"dev {revoked}")
    if not ServiceKey.objects.filter(digest=tokens.digest(secret)).exists():
        service_keys.create("dev", secret)
    curl = _curl(url, secret, item_type.name, "intro")
    return ["Like an item as your user u42:", "", f'{curl} -H "Thumbs-User: u42"']


def _curl(url: str, secret: str, item_type: str, item_id: object) -> str:
    address = f"{url}{reverse('thumbs-states', args=[item_type])}/{item_id}"
    return f'  curl -X PUT -H "Authorization: Bearer {secret}" {address}'


if __name__ == "__main__":
    django.setup()
    sys.stdout.write(welcome(folder=Path(sys.argv[1]), url=sys.argv[2]))
