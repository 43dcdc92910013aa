"""All that decides what a page shows, and its form as a link."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from gpexplore.runtime.errors import UserError, did_you_mean
from gpexplore.runtime.messages import marked
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.files import check_format
from gpexplore.scenario.sources import Source
from gpexplore.scenario.values import as_text, plain
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.ui.server.hosting import HOSTING

Fields = list[tuple[str, str]]

# What links call the data set that the user has uploaded.
UPLOADED = "your-files"
MAX_PINS = 3
PIN_FIELDS = tuple(f"pin{number + 1}" for number in range(MAX_PINS))
# The settings that bring other genotypes, with other limits.
POPULATION_CHOICES = ("population", "design", "genotypes")


@dataclass(frozen=True)
class LinkText:
    """A link's field whose value no declaration bounds, such as the name of a column.

    One that takes `several` is repeated for each, and may then be spelt in the `singular`.
    """

    name: str
    several: bool = False
    singular: str = ""
    check: Callable[[str], object] = str  # raises UserError


class NotLoaded(UserError):
    """A link names a data set that this session does not have, or not yet."""

    def __init__(self, data: str) -> None:
        super().__init__(f"The data set “{data[:60]}” is not loaded here. Load it again under Your data.", "genotypes")
        self.data = data


@dataclass(frozen=True)
class View:
    """Only what the user chose: settings, the models to compare, the page's own options and texts, and pinned runs.

    `waiting` holds the fields that name data which are not loaded. They stay in the link, and apply once they can.
    """

    given: Settings = field(default_factory=dict)
    models: tuple[str, ...] = ()
    options: Settings = field(default_factory=dict)
    pins: tuple[Settings, ...] = ()
    texts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    waiting: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def settings(self) -> Settings:
        """For a page that fits one model."""
        return {**self.given, "model": self.models[0]} if self.models else self.given

    def text(self, name: str) -> str:
        return self.texts.get(name, ("",))[0]

    def with_text(self, name: str, value: str | Sequence[str] | None) -> "View":
        """An empty value takes the field out."""
        values = tuple(dict.fromkeys(filter(None, [value] if isinstance(value, str) else value or ())))
        return replace(self, texts={other: own for other, own in {**self.texts, name: values}.items() if own})

    def without(self, *names: str) -> "View":
        def kept(values: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in values.items() if name not in names}

        waiting = tuple(field for field in self.waiting if field[0] not in names)
        models = () if "model" in names else self.models
        return View(kept(self.given), models, kept(self.options), self.pins, kept(self.texts), waiting)

    def with_setting(self, name: str, value: Any, usual_population: str, sources: Mapping[str, Source]) -> "View":
        """After the user has set one control: with what that implies, and without what it outdates."""
        if name == "model":
            return replace(self, models=(Scenario.convert(name, value),))
        view = replace(self, given={**self.given, name: read_setting(name, value, sources)})
        if name in ("n", "offspring"):  # in a pedigree, each follows from the other
            return view.without("offspring" if name == "n" else "n")
        if name not in POPULATION_CHOICES:
            return view
        entry = POPULATIONS[view.given.get("population", usual_population)]
        if "n" in entry.defaults:
            view = view.without("n", "offspring")
        if "genotypes" not in entry.settings:
            return view.without("genotypes")
        return replace(view.without("genotypes"), given={"genotypes": [*sources.values()][-1], **view.given})

    @classmethod
    def of_keywords(cls, keywords: Settings) -> "View":
        """For writing a link: options stay among the settings, which a link does not tell apart."""
        given = dict(keywords)
        models, pins = given.pop("model", ()), given.pop("pins", ())
        return cls(given, (models,) if isinstance(models, str) else tuple(models), pins=tuple(pins))

    def keywords(self) -> dict[str, object]:
        """The view as `plots.page` and lessons take it."""
        named = {name: plain(value) for name, value in {**self.given, **self.options}.items()}
        pins = [{name: plain(value) for name, value in pin.items()} for pin in self.pins]
        return named | {name: list(items) for name, items in (("model", self.models), ("pins", pins)) if items}

    def fields(self) -> Fields:
        texts = [(name, value) for name, values in self.texts.items() for value in values]
        models = [("model", ",".join(self.models))] if self.models else []
        pins = [*map(_pin_text, self.pins), *(text for name, text in self.waiting if name in PIN_FIELDS)]
        awaited = [field for field in self.waiting if field[0] not in PIN_FIELDS]
        settings = [*_as_fields(self.given), *awaited, *models]
        return [*texts, *settings, *_as_fields(self.options), *zip(PIN_FIELDS, pins, strict=False)]


def query_text(fields: Fields) -> str:
    return f"?{urlencode(fields, safe=',:;')}" if fields else ""


def query_fields(query: str) -> Fields:
    return parse_qsl(query.removeprefix("?"), keep_blank_values=True)


def read_view(
    fields: Fields,
    options: type[SettingSet],
    sources: Mapping[str, Source],
    settings: type[SettingSet] = Scenario,
    texts: Sequence[LinkText] = (),
) -> tuple[View, list[UserError]]:
    """Each field stands alone: one that cannot be used is reported, and the others still apply."""
    view, problems = View(), []
    spellings = {spelling: text for text in texts for spelling in (text.name, text.singular * text.several) if spelling}
    for name, value in fields:
        try:
            if name == "format":
                check_format(value, "The link")
            elif text := spellings.get(name):
                text.check(value)
                view = view.with_text(text.name, [*view.texts.get(text.name, ()), value] if text.several else value)
            elif name in options.declared():
                view = replace(view, options={**view.options, name: options.convert(name, value)})
            elif name in PIN_FIELDS and settings is Scenario:
                view = replace(view, pins=(*view.pins, _read_pin(name, value, sources))[-MAX_PINS:])
            elif name not in settings.declared():
                if name in Scenario.declared() and settings.declared():
                    raise settings.unknown(name)
                known = [*settings.declared(), *options.declared(), *spellings, "page", "lesson"]
                raise UserError(f"There is no setting called {name[:40]}.{did_you_mean(name, known)}")
            elif name == "model":
                models = (settings.convert(name, part) for part in value.split(","))
                view = replace(view, models=tuple(dict.fromkeys(models)))
            else:
                view = replace(view, given={**view.given, name: read_setting(name, value, sources)})
        except UserError as error:
            problems.append(error.with_traceback(None))
            if isinstance(error, NotLoaded):
                view = replace(view, waiting=(*view.waiting, (name, value)))
    return view, problems


def read_setting(name: str, value: Any, sources: Mapping[str, Source]) -> Any:
    """As `--set` would, except that data are named, never located: a browser cannot make the server read a path."""
    if name != "genotypes":
        return Scenario.convert(name, value)
    if not isinstance(value, str) or value not in sources:
        raise NotLoaded(str(value))
    return sources[value]


def _read_pin(name: str, text: str, sources: Mapping[str, Source]) -> Settings:
    parts = parse_qsl(text.replace(":", "="), keep_blank_values=True, separator=";")
    try:
        pinned = Scenario(**{part: read_setting(part, value, sources) for part, value in parts})
        HOSTING.check(pinned)
    except NotLoaded:
        raise
    except UserError as error:
        raise UserError(f"In {name}: {marked(error)}") from None
    return pinned.given


def _as_fields(settings: Settings) -> Fields:
    return [(name, as_text(value)) for name, value in settings.items()]


def _pin_text(pin: Settings) -> str:
    return urlencode(_as_fields(pin)).replace("=", ":").replace("&", ";")
