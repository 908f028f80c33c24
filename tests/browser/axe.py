"""The axe-core accessibility check, for tests marked `accessibility`."""

from axe_playwright_python.sync_playwright import Axe

# To preload, axe-core asks for each imported style sheet, at a wrong address.
OPTIONS = {"resultTypes": ["violations"], "preload": False}
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def violations(page):
    """Describe each fault of the page as it stands, in the light theme and in the dark one."""
    found = []
    for theme, rules in THEMES.items():
        page.emulate_media(color_scheme=theme)
        # Colours fade, and in a closed <details> they may never end.
        page.evaluate("document.getAnimations().forEach(each => each.finish())")
        for rule in Axe().run(page, options=OPTIONS | rules).response["violations"]:
            tags = [node["html"].splitlines()[0][:200] for node in rule["nodes"]]
            found += [f"{theme}, {rule['id']}: {tag}" for tag in tags]
    return found
