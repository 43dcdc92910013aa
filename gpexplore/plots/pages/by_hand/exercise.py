"""A herd as an exercise to print, with its key."""

from collections.abc import Sequence
from dataclasses import dataclass

from gpexplore.plots.pages.by_hand.grid import INVERSE_DIGITS, Worked, WorkedTopic
from gpexplore.plots.pages.by_hand.topics import TOPICS, ByHandOptions
from gpexplore.plots.render.documents import render
from gpexplore.studies.by_hand.herd import Herd

# Those that a calculator can do, once the inverses are given.
ON_PAPER = ("a", "g", "equations", "effects")


@dataclass(frozen=True)
class Exercise:
    title: str
    herd: Herd
    h2: float
    tasks: Sequence[tuple[str, WorkedTopic, list[Worked]]]


def exercise_of(options: ByHandOptions) -> Exercise:
    tasks = []
    for name in ON_PAPER:
        sheet = options.replace(topic=name, matrix="pedigree").sheet()
        # What an earlier task asks for is not given away in a later one.
        given = [grid for grid in sheet.grids if grid.key.endswith("⁻¹")]
        tasks.append((TOPICS[name].title, sheet, [*(grid for grid in sheet.grids if grid.asked), *given]))
    title = "By hand" if options.animals or not options.exercise else f"By hand, exercise {options.exercise}"
    return Exercise(title, options.herd, options.h2, tasks)


def printed(questions: Sequence[Exercise] = (), keys: Sequence[Exercise] = ()) -> bytes:
    """Each exercise and each key starts a page."""
    parts = [*((each, False) for each in questions), *((each, True) for each in keys)]
    return render("by_hand/exercise.html.jinja", parts=parts, given_digits=INVERSE_DIGITS)
