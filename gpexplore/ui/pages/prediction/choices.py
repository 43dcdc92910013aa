"""The columns and the reading options that a view names. Each follows from a field of `Columns` or `ReadOptions`."""

from collections.abc import Collection
from dataclasses import fields
from functools import partial
from typing import Any

from gpexplore.io.options import ReadOptions
from gpexplore.pipeline.columns import COLUMN_OPTIONS, Columns
from gpexplore.pipeline.nesting import NESTED
from gpexplore.scenario.values import as_text
from gpexplore.studies.prediction.overview import Overview
from gpexplore.ui.view import LinkText, View

READING = {option.name: option.metadata for option in fields(ReadOptions)}
NAMING_COLUMNS = [name for name, about in COLUMN_OPTIONS.items() if about.takes in ("column", "columns")]


def _check(make: Any, name: str, value: str) -> None:
    make(**{name: value or None})


TEXTS = (
    # It names a data set that the session or the package knows of, and is never a path.
    LinkText("data"),
    *(
        LinkText(name, about.takes in ("columns", "weights"), name.removesuffix("s"), partial(_check, Columns.of, name))
        for name, about in COLUMN_OPTIONS.items()
    ),
    *(LinkText(name, check=partial(_check, ReadOptions, name)) for name in READING),
)


def reading_of(view: View) -> ReadOptions:
    named: dict[str, Any] = {name: view.text(name) or None for name in READING}
    return ReadOptions(**named)


def named_columns(view: View, overview: Overview | None) -> dict[str, tuple[str, ...]]:
    """By role, all that the view names, whether or not they can have that role now."""
    columns = Columns.of(**{name: view.texts.get(name) for name in NAMING_COLUMNS})
    given = (columns.among(overview.columns) if overview and overview.columns else columns).given()
    return {name: (value,) if isinstance(value, str) else value for name, value in given.items()}


def columns_of(view: View, overview: Overview | None) -> Columns:
    """Those that the data have, and no trait in another role. The view keeps the rest, for when they apply again."""
    named = named_columns(view, overview)
    rest: dict[str, Any] = {name: view.texts.get(name) for name in COLUMN_OPTIONS if name not in NAMING_COLUMNS}
    if overview and overview.columns:
        taken = {column for columns in named.values() for column in columns}
        spare = sorted(overview.traits, key=lambda column: column in taken)
        traits = tuple(column for column in named.get("trait", ()) if column in overview.columns) or tuple(spare[:1])
        usable = partial(_made_of, set(overview.columns) - set(traits))
        named = {name: tuple(filter(usable, columns)) for name, columns in named.items()}
        named["trait"] = traits
        weights = Columns.of(index=rest["index"]).index if traits[1:] else ()
        rest["index"] = {trait: weight for trait, weight in weights if trait in traits}
    return Columns.of(**named, **rest)


def lacking_columns(view: View, overview: Overview) -> list[str]:
    named = (column for columns in named_columns(view, overview).values() for column in columns)
    return [column for column in dict.fromkeys(named) if overview.columns and not _made_of(overview.columns, column)]


def _made_of(known: Collection[str], column: str) -> bool:
    return column in known or all(part in known for part in column.split(NESTED))


def with_columns(view: View, columns: Columns) -> View:
    view = view.without(*COLUMN_OPTIONS)
    for name, value in columns.words():
        view = view.with_text(name, [*view.texts.get(name, ()), as_text(value)])
    return view
