"""Seeded random schedules of clicks, lost and late calls, and changes of user.

The page's clock moves only when a schedule says so. BUTTON_SCHEDULES=200 runs more of them.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import pytest

from tests.browser.buttons import reactions_to, token, video

STEPS = 60
ITEMS = (1, 2)
USERS = ("ann", "ben", None)
STRAY_MS = 50_000  # A request lands within this time or never, as behind the shipped nginx.
CONTROLS = """[...document.querySelectorAll("thumb-button")].flatMap((element) => [
    ...element.shadowRoot.querySelectorAll("[part=button], [part~=up], [part~=down], [part=option]")
])"""
SHOWN = f"""{CONTROLS}.map((button) =>
    [button.ariaPressed, button.ariaLabel.match(/\\((.*)\\)/)?.[1], button.className])"""


@dataclass
class Layout:
    html: str
    controls: list  # The item and the reaction of each <button>. A plain one has True.
    weights: dict = field(default_factory=dict)


PLAIN = Layout(video(1) + video(1) + video(2), [(1, True), (1, True), (2, True)])
REACTIONS = Layout(
    video(1) + video(1, variant="vote") + video(2, variant="reactions"),
    [(1, True), (1, "up"), (1, "down"), (2, "up"), (2, "down"), (2, "love")],
    {"up": 1, "down": -1, "love": 2},
)


class Schedule:
    def __init__(self, page, layout, seed):
        self.page, self.layout, self.random = page, layout, Random(seed)
        self.user, self.elapsed = "ann", 0
        self.wanted = {}  # For each item, who clicked last and what they asked for.
        self.asked = {item: set() for item in ITEMS}  # Each user and reaction ever asked for.

    def step(self):
        weights = {self.click: 5, self.move: 12, self.wait: 3, self.switch: 1, self.come_back: 1}
        [action] = self.random.choices(list(weights), list(weights.values()))
        action()

    def click(self):
        self.wait(301)
        place = self.random.randrange(len(self.layout.controls))
        liked = self.page.evaluate(
            f"""() => {{
                const button = {CONTROLS}[{place}];
                const liked = button.ariaPressed !== "true";
                button.click();
                return liked;
            }}"""
        )
        item, reaction = self.layout.controls[place]
        if reaction is True:
            reaction = next(iter(self.layout.weights), True)
        self.wanted[item] = (self.user, reaction if liked else None)
        if liked:
            self.asked[item].add((self.user, reaction))

    def move(self):
        [name] = self.random.choices(["advance", "lose", "giveUp"], [6, 1, 1])
        self.page.evaluate(f"network.move('{name}', {self.random.random()})")

    def wait(self, milliseconds=None):
        milliseconds = milliseconds or self.random.choice([1, 1, 1500, 11_000])
        if self.elapsed + milliseconds > STRAY_MS:
            self.page.evaluate("network.drain()")
            self.elapsed = 0
        self.elapsed += milliseconds
        self.page.clock.run_for(milliseconds)

    def switch(self):
        """The host tells the button nothing. The user clicks its link, and that is all."""
        self.user = self.random.choice(USERS)
        self.page.evaluate(
            "t => { current = t; document.body.click() }", self.user and token(self.user)
        )

    def come_back(self):
        self.page.evaluate("['blur', 'focus'].forEach(name => dispatchEvent(new Event(name)))")

    def rest(self):
        """Let every call through, until the button has made none for longer than it ever waits."""
        quiet = 0
        for _ in range(100):
            quiet = 0 if self.page.evaluate("network.drain()") else quiet + 1
            if quiet > 5:
                return
            self.page.clock.run_for(9000)
        pytest.fail("The button never came to rest.")


@pytest.mark.parametrize("seed", range(int(os.environ.get("BUTTON_SCHEDULES", "3"))))
@pytest.mark.parametrize("layout", [PLAIN, REACTIONS], ids=["plain", "reactions"])
def test_at_rest_the_button_equals_the_server_and_the_last_intent(page, embed, layout, seed):
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.add_init_script(path=Path(__file__).with_name("network.js"))
    provider = f'<script>var current = "{token("ann")}", likeToken = () => current</script>'
    embed(provider + layout.html, 'data-token-provider="likeToken"', reactions=layout.weights)

    schedule = Schedule(page, layout, seed)
    if layout.weights:  # Only a state says which reactions there are.
        schedule.rest()
        page.locator("[part=score]").wait_for()
    for _ in range(STEPS):
        schedule.step()
    schedule.rest()

    stored = {item: reactions_to(item) for item in ITEMS}
    holders = [
        [user for user, held in stored[item].items() if reaction in {True, held}]
        for item, reaction in layout.controls
    ]
    assert page.evaluate(SHOWN) == [
        [str(schedule.user in users).lower(), str(len(users)), ""] for users in holders
    ]
    if layout.weights:
        score = sum(layout.weights[held] for held in stored[1].values())
        assert page.locator("[part=score]").text_content() == f"Score {score}"
    for item, (user, reaction) in schedule.wanted.items():
        assert stored[item].items() <= schedule.asked[item]
        assert stored[item].get(user) == (user and reaction)
