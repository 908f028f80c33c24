"""Load the demo data on the first start, and print what a newcomer needs.

`dev` runs this as a child, because its own settings were read before the stores existed.
"""

import secrets
import sys
from pathlib import Path

import django
from django.core.management import call_command


def welcome(*, folder: Path, url: str) -> str:
    from blogs.models import Blog
    from users import tokens
    from users.models import User

    password_file = folder / "admin-password"
    if not password_file.exists():
        if not Blog.objects.exists():
            call_command("seed_demo", stdout=sys.stderr)
        password = secrets.token_hex(8)
        account, _ = User.objects.get_or_create(username="admin")
        account.is_staff = account.is_superuser = True
        account.set_password(password)
        account.save()
        password_file.write_text(password)

    lines = [f"Thumbsite is running at {url}/", "", f"  Admin     {url}/admin/"]
    if admin := User.objects.filter(username="admin", is_active=True).first():
        password = password_file.read_text()
        shown = password if admin.check_password(password) else "(the one you set)"
        lines += ["  User      admin", f"  Password  {shown}"]
        if blog := Blog.objects.order_by("pk").first():
            secret, _token = tokens.issue(admin)
            like = f"{url}/api/v1/thumbs/blog/{blog.pk}"
            curl = f'curl -X PUT -H "Authorization: Bearer {secret}" {like}'
            lines += ["", "Like a blog:", "", f"  {curl}"]
    return "\n".join(lines)


if __name__ == "__main__":
    django.setup()
    sys.stdout.write(welcome(folder=Path(sys.argv[1]), url=sys.argv[2]))
