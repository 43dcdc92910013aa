"""Seeded random walks. WALK_SEED and WALK_STEPS give others."""

import os
import random

from headless import small_link
from ui.conftest import visit  # noqa: F401
from walk import AVOIDED, fresh_page, walk

from gpexplore.ui.app import TABS
from gpexplore.ui.components.inputs import MultiChoice, Select, StopSlider

SEED, STEPS = int(os.environ.get("WALK_SEED", 2)), int(os.environ.get("WALK_STEPS", 300))


def test_a_walk_in_a_browser_finds_no_fault_and_no_disagreement(new_tab):
    steps = walk(new_tab(width=1280, height=720), SEED, STEPS)
    assert {step.split()[0] for step in steps} >= {"turn_page", "slide", "select", "press", "back", "reload"}


def change_a_control(visitor, rng):
    name, widget = rng.choice(list(visitor.widgets().items()))
    if isinstance(widget, StopSlider):
        stops = list(widget.options.values())
        value = stops[max(0, stops.index(widget.value) + rng.choice([-1, -2, 1])) % len(stops)]
    elif isinstance(widget, Select) and widget.options and name != "lesson":
        label, value = rng.choice(list(widget.by_label.items()))
        if AVOIDED.search(label):
            return None
        value = [value] if isinstance(widget, MultiChoice) else value
    elif isinstance(widget.value, bool):
        value = not widget.value
    else:
        return None
    return not widget.disabled and visitor.set(name, value) and f"{name}={value}"


def press_a_button(visitor, rng):
    labels = [label for label in visitor.buttons() if not AVOIDED.search(label) and label not in ("SVG", "PNG")]
    return labels and visitor.press(label := rng.choice(labels)) and label


def test_a_walk_without_one_does_likewise(visit):  # noqa: F811
    rng, steps = random.Random(SEED), []
    visitor = visit(small_link("explore"), wait=False)
    moves = {
        change_a_control: 9,
        press_a_button: 5,
        lambda visitor, rng: visitor.go(key := rng.choice(list(TABS))) and key: 3,
        lambda visitor, rng: visitor.back(rng.choice([1, 1, 2, -1])) and "history": 4,
        lambda visitor, rng: visitor.reload() and "reload": 1,
    }
    while len(steps) < STEPS:
        if done := rng.choices(list(moves), list(moves.values()))[0](visitor, rng):
            steps.append(done)
            link, controls = fresh_page(visitor.link)
            assert link == visitor.link, steps[-6:]
            assert visitor.controls() == {name: controls.get(name) for name in visitor.controls()}, (link, steps[-6:])
