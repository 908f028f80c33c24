"""Seeded random schedules of clicks, lost and late calls, and changes of user.

The page's clock moves only when a schedule says so. BUTTON_SCHEDULES=200 runs more of them.
"""

import os
from pathlib import Path
from random import Random

import pytest

from tests.browser.buttons import likers, token, video

STEPS = 60
ITEMS = (1, 2)
BUTTONS = (1, 1, 2)
USERS = ("ann", "ben", None)
STRAY_MS = 50_000  # A request lands within this time or never, as behind the shipped nginx.
SHOWN = """[...document.querySelectorAll("thumb-button")]
    .map((element) => element.shadowRoot.querySelector("button"))
    .map((button) => [button.ariaPressed, button.innerText, button.className])"""


class Schedule:
    def __init__(self, page, seed):
        self.page, self.random = page, Random(seed)
        self.user, self.elapsed = "ann", 0
        self.wanted = {}  # For each item, who clicked last and what they asked for.
        self.asked_to_like = {item: set() for item in ITEMS}

    def step(self):
        weights = {self.click: 5, self.move: 12, self.wait: 3, self.switch: 1, self.come_back: 1}
        [action] = self.random.choices(list(weights), list(weights.values()))
        action()

    def click(self):
        self.wait(301)
        place = self.random.randrange(len(BUTTONS))
        liked = self.page.evaluate(
            """place => {
                const { shadowRoot } = document.querySelectorAll("thumb-button")[place];
                const button = shadowRoot.querySelector("button");
                const liked = button.ariaPressed !== "true";
                button.click();
                return liked;
            }""",
            place,
        )
        self.wanted[BUTTONS[place]] = (self.user, liked)
        if liked:
            self.asked_to_like[BUTTONS[place]].add(self.user)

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


@pytest.mark.parametrize("seed", range(int(os.environ.get("BUTTON_SCHEDULES", "5"))))
def test_at_rest_the_button_equals_the_server_and_the_last_intent(page, embed, seed):
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.add_init_script(path=Path(__file__).with_name("network.js"))
    provider = f'<script>var current = "{token("ann")}", likeToken = () => current</script>'
    embed(provider + "".join(map(video, BUTTONS)), 'data-token-provider="likeToken"')

    schedule = Schedule(page, seed)
    for _ in range(STEPS):
        schedule.step()
    schedule.rest()

    stored = {item: likers(item) for item in ITEMS}
    assert page.evaluate(SHOWN) == [
        [str(schedule.user in stored[item]).lower(), str(len(stored[item])), ""] for item in BUTTONS
    ]
    for item, (user, liked) in schedule.wanted.items():
        assert stored[item] <= schedule.asked_to_like[item]
        assert (user in stored[item]) == (liked and user is not None)
