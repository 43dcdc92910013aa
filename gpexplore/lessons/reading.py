"""Lesson files. Everything is checked as it is read, so that a lecturer hears of a slip before the class does."""

import math
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from gpexplore.lessons.lesson import CLAIM, PLACEHOLDER, Lesson, Question
from gpexplore.lessons.subjects import SUBJECTS
from gpexplore.lessons.subjects.subject import Value
from gpexplore.lessons.syllabus import Entry
from gpexplore.runtime.errors import UserError, did_you_mean
from gpexplore.runtime.messages import marked
from gpexplore.scenario.files import FORMAT, check_format, read_toml

BUILT_IN = Path(__file__).with_name("files")
_LESSON_KEYS = {
    "title": str, "introduction": str, "week": int, "page": str, "settings": dict, "step": list, "format": int,
}  # fmt: skip
_STEP_KEYS = {
    "question": str, "choices": list, "answer": int, "explanation": str,
    "page": str, "settings": dict, "values": dict, "claims": list, "card": str, "grey": dict,
}  # fmt: skip


@cache
def built_in_lessons() -> dict[str, Lesson]:
    return {name: built_in_lesson(name) for name in built_in_entries()}


@cache
def built_in_lesson(name: str) -> Lesson:
    return read_lesson(next(path for path in _files(BUILT_IN) if _name(path) == name))


@cache
def built_in_entries() -> dict[str, Entry]:
    """By week. They skip the checks, which take a second for all lessons together."""
    entries = []
    for path in _files(BUILT_IN):
        table = read_toml(path)
        questions = tuple(_one_line(step["question"]) for step in table["step"])
        entries.append(Entry(_name(path), table["title"], table.get("week", 0), questions))
    return {entry.name: entry for entry in sorted(entries, key=_place)}


def all_lessons(folder: Path | None = None) -> dict[str, Lesson]:
    """The built-in lessons, and those of a folder, which replace any of the same name and keep its week."""
    own = _read_folder(folder) if folder else {}
    if folder and not own:
        raise UserError(f"{folder} holds no lesson: each is a file named *.toml.")
    usual = built_in_lessons()
    for name in own.keys() & usual.keys():
        own[name] = replace(own[name], week=own[name].week or usual[name].week)
    return _by_week(usual | own)


def read_lesson(path: Path) -> Lesson:
    """Its name is the file's, less any leading number, which only sets the order."""
    table = read_toml(path)
    place = path.name
    try:
        _check_keys(table, _LESSON_KEYS, required=("title", "step"))
        check_format(table.get("format", FORMAT), "It")
        page, settings = _page(table, "explore"), table.get("settings", {})
        SUBJECTS[page].cards(_without_paths(settings))
        if table.get("week", 1) < 1:
            raise UserError("week must be 1 or more.")
        steps = []
        for number, step in enumerate(table["step"], start=1):
            place = f"{path.name}, step {number}"
            steps.append(_question(step, page, settings))
    except UserError as error:
        raise UserError(f"In the lesson {place}: {marked(error)}") from None
    introduction = _one_line(table.get("introduction", ""))
    return Lesson(_name(path), table["title"], introduction, page, settings, tuple(steps), table.get("week", 0))


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.toml"))


def _name(path: Path) -> str:
    return re.sub(r"^\d+[-_ ]+", "", path.stem)


def _place(lesson: Lesson | Entry) -> float:
    return lesson.week or math.inf


def _by_week(lessons: dict[str, Lesson]) -> dict[str, Lesson]:
    return dict(sorted(lessons.items(), key=lambda item: _place(item[1])))


def _read_folder(folder: Path) -> dict[str, Lesson]:
    return {lesson.name: lesson for lesson in map(read_lesson, _files(folder))}


def _question(table: Any, page: str, common: dict[str, Any]) -> Question:
    _check_keys(table, _STEP_KEYS, required=("question", "choices", "answer", "explanation"))
    choices = tuple(map(str, table["choices"]))
    if not 1 <= table["answer"] <= len(choices):
        raise UserError(f"answer must be the number of a choice, from 1 to {len(choices)}.")
    own_page = _page(table, page)
    subject = SUBJECTS[own_page]
    settings = _without_paths((common if own_page == page else {}) | table.get("settings", {}))
    cards = subject.cards(settings)
    if "grey" in table:
        settings["pins"] = [*settings.get("pins", ()), subject.pinned(settings, _without_paths(table["grey"]))]
    if "card" in table and table["card"] not in cards:
        raise UserError(f"card must be one of {', '.join(cards)}." if cards else "This page has no card for the key.")
    values = {}
    for name, value in table.get("values", {}).items():
        changes = dict(value) if isinstance(value, dict) else {"measure": value}
        values[name] = Value(changes.pop("measure", subject.usual_measure), _without_paths(changes))
        try:
            subject.samples(settings, values[name])
        except UserError as error:
            raise UserError(f"The value {name} cannot be worked out. {marked(error)}") from None
    claims = tuple(map(str, table.get("claims", ())))
    named = [name for name, _ in PLACEHOLDER.findall(table["explanation"])]
    for claim in claims:
        if not (parts := CLAIM.fullmatch(claim)):
            raise UserError(f'The claim "{claim}" must compare two values, as in "after > before + 0.05".')
        named += [term for term in (parts[1], parts[3]) if term.isidentifier()]
    for name in named:
        if name not in values:
            raise UserError(f"{name} is not among the step's values.{did_you_mean(name, values)}")
    question, explanation = _one_line(table["question"]), _one_line(table["explanation"])
    card = table.get("card", next(iter(cards), ""))
    return Question(question, choices, table["answer"], explanation, own_page, settings, values, claims, card)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _page(table: dict[str, Any], usual: str) -> str:
    if (page := table.get("page", usual)) not in SUBJECTS:
        raise UserError(f"page must be one of {', '.join(SUBJECTS)}.")
    return page


def _without_paths(settings: dict[str, Any]) -> dict[str, Any]:
    pins = settings.get("pins", [])
    if not isinstance(pins, list) or not all(isinstance(pin, dict) for pin in pins):
        raise UserError("pins must be a list of tables of settings, as in pins = [{ H2 = 0.4 }].")
    if any("genotypes" in each for each in (settings, *pins)):
        raise UserError("A lesson runs on simulated populations, so it cannot set genotypes.")
    return settings


def _check_keys(table: Any, kinds: dict[str, type], required: tuple[str, ...]) -> None:
    names = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table"}
    if not isinstance(table, dict):
        raise UserError("Each step starts with a line [[step]].")
    for key, value in table.items():
        if key not in kinds:
            raise UserError(f"{key} is not a part of it.{did_you_mean(key, kinds)}")
        if not isinstance(value, kinds[key]):
            raise UserError(f"{key} must be {names[kinds[key]]}.")
    if missing := [key for key in required if table.get(key) in (None, "", [])]:
        raise UserError(f"{missing[0]} is missing.")
