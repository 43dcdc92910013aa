"""The course's weeks."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from gpexplore.lessons.lesson import Lesson

WEEKS = {
    1: "Breeding values from relatives",
    2: "From markers to breeding values",
    3: "What accuracy depends on",
    4: "Pedigree and markers together",
    5: "LD and populations",
    6: "Finding the loci",
    7: "Beyond additive genes",
    8: "Trials and several traits",
    9: "Selection over generations",
    10: "A practical",
}


class Entry(NamedTuple):
    """As much of a lesson as the menu and the Course page need."""

    name: str
    title: str
    week: int
    questions: tuple[str, ...]

    @classmethod
    def of(cls, lesson: Lesson) -> "Entry":
        return cls(lesson.name, lesson.title, lesson.week, tuple(step.question for step in lesson.steps))


def heading(week: int) -> str:
    if not week:
        return "More lessons"
    return f"Week {week}: {WEEKS[week]}" if week in WEEKS else f"Week {week}"


def labels(lessons: Iterable[Lesson | Entry]) -> dict[str, str]:
    """By name, each title after its week and its place in that week, as in "7.1 · When genes interact"."""
    counts, found = Counter[int](), {}
    for lesson in lessons:
        counts[lesson.week] += 1
        found[lesson.name] = f"{lesson.week}." * bool(lesson.week) + f"{counts[lesson.week]} · {lesson.title}"
    return found
