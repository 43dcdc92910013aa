"""A page whose view holds the settings of a simulation: what a change implies, and what follows from other pages."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gpexplore.models.selection import RULES
from gpexplore.pipeline.tasks import Plan, Results, optional
from gpexplore.plots.chart.wording import value_label
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, marked, setting
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.declare import POPULATION
from gpexplore.scenario.values import as_text
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.ui.data_sets import fetcher
from gpexplore.ui.page import Page
from gpexplore.ui.places import News
from gpexplore.ui.session import Session
from gpexplore.ui.view import POPULATION_CHOICES, UPLOADED, NotLoaded, View, read_view
from gpexplore.ui.wording import plainly

# The settings that decide who the individuals are.
IDENTITIES = frozenset({"seed", *(n for n, p in Scenario.declared().items() if p.metadata["section"] == POPULATION)})
USUAL_PRUNING = Scenario.declared()["scan_r2"].default


class SettingsPage(Page):
    fixed: ClassVar[Settings] = {}
    # Settings that it has no controls for, and takes from no other page.
    unoffered: ClassVar[tuple[str, ...]] = ()
    # What points at individuals or loci by number, and the settings after whose change it would point at others.
    picks: ClassVar[Mapping[str, Collection[str]]] = {}
    # Whether a choice of model follows to this page, and from it.
    shares_model: ClassVar[bool] = True
    # Whether it shows pruned markers, whichever are chosen.
    always_prunes: ClassVar[bool] = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # What had to give way to another choice, and comes back when that is undone.
        self._aside: dict[str, Any] = {}

    def scenarios_of(self, view: View) -> Sequence[Scenario]:
        """Raises UserError if the page cannot show the view."""
        raise NotImplementedError

    def population_of(self, view: View) -> str:
        return view.given.get("population", Scenario.population)

    def applicable(self, view: View) -> set[str]:
        return set().union(*(Scenario.applicable(scenario.settings) for scenario in self.scenarios_of(view)))

    def refuse(self, error: UserError) -> None:
        """Show why what was typed in a control changes nothing."""
        raise NotImplementedError

    def set_setting(self, name: str, value: Any) -> None:
        try:
            view = self.view.with_setting(name, value, self.population_of(View()), self.session.sources)
        except UserError as error:
            self.refuse(error)
            return
        self._aside.pop(name, None)
        if name == "validation" and value == "chosen" and "test_set" not in view.given and self._works(self.view):
            count = max(5, self.scenarios_of(self.view)[0].n // 5)
            self.choose_test_set(range(1, count + 1), [f"The first {count:,} individuals are tested, to begin with."])
        elif name == "test_set" and not view.given[name]:
            self.clear_test_set()
        elif name in POPULATION_CHOICES:
            view, remarks = self._on_other_genotypes(view, name)
            self.change(self._with_pruning(view), remarks)
        else:
            self.change(self._with_pruning(view) if name == "markers" else view)

    def choose_test_set(self, numbers: Iterable[int], remarks: Sequence[str] = ()) -> None:
        if (scheme := self.view.given.get("validation")) != "chosen":
            self._aside["validation"] = scheme
        chosen = {"validation": "chosen", "test_set": tuple(sorted(numbers))}
        self.change(replace(self.view, given={**self.view.given, **chosen}), remarks)

    def clear_test_set(self) -> None:
        self.change(self._without_picks(self.view, ["test_set"])[0])

    def change(self, view: View, remarks: Sequence[str] = ()) -> None:
        view, outdated = self._without_outdated(view)
        super().change(view, [*remarks, *outdated])

    def remark(self, notes: Iterable[str | Exception] = ()) -> None:
        idle = Message(f"The pruned markers are as dense as all markers. Lower {setting('scan_r2')} to thin them.")
        super().remark([*notes, *[idle] * self._prunes_nothing(self.view)])

    def shared(self) -> dict[str, str]:
        fields = dict(View(self.view.given, self.view.models, waiting=self.view.waiting).fields())
        return {name: text for name, text in fields.items() if name in Scenario.declared() and self._shares(name)}

    def follow(self, news: News) -> None:
        sources, own = self.session.sources, self.shared()
        news = {name: text for name, text in news.items() if name in Scenario.declared() and text != own.get(name)}
        chosen = read_view([(n, text) for n, text in news.items() if text is not None], self.option_set, sources)[0]
        asked = [name for name, text in news.items() if text is not None]
        # Individuals have other numbers on another page.
        unfit = {name for name in news if not self._shares(name) or name in self.fixed} | {"test_set"}
        unfit |= {"validation"} if news.get("validation") == "chosen" else set()
        if chosen.waiting or ("population" in unfit and news["population"] != self.fixed.get("population")):
            unfit |= set(POPULATION_CHOICES) - {"design"}
        before = self.view
        view = self._taking(chosen, [name for name in news if name not in unfit])
        view, remarks = self._without_outdated(view)
        view = self._with_pruning(view) if "scan_r2" not in news and news.keys() & {"markers", "population"} else view
        now = {**{name: as_text(value) for name, value in self.fixed.items()}, **self._texts(view)}
        taken = [name for name in asked if now.get(name) == news[name] and name not in self.fixed]
        left = [name for name in asked if now.get(name) != news[name]]
        reset = [name for name in self._texts(before) if name not in now and name not in {*news, "test_set"}]
        self.view = view
        self.remarks = [
            *_sentence("As chosen on another page", (self._described(name, view) for name in taken)),
            *_sentence("Not used on this page", (self._described(name, chosen) for name in left)),
            *_sentence("Reset to suit", map(_label, reset)),
            *remarks,
        ]

    def data_replaced(self) -> None:
        """The view keeps the name of its data set, which now stands for other data or for none."""
        if any(not self._is_current(given) for given in (self.view.given, *self.view.pins)):
            self.files_replaced()

    def files_replaced(self) -> None:
        view, remarks = self.view, list[str]()
        if dict(view.fields()).get("genotypes") == UPLOADED:
            view, remarks = self._without_picks(view, ["test_set", "only_chromosome", *self.picks])
        pins = tuple(pin for pin in view.pins if "test_set" not in pin or str(pin.get("genotypes")) != UPLOADED)
        remarks += ["A pinned run that tested chosen individuals of the earlier data is removed."] * (pins != view.pins)
        self.interrupt()
        self.load(replace(view, pins=pins).fields())
        self.remarks += remarks

    def await_data(self) -> bool:
        """Apply the fields that waited for data. True while a data set that they name is being fetched."""
        if not self.view.waiting:
            return False
        remarks = self.remarks
        self.load(self.fields())
        self.remarks = list(dict.fromkeys([*remarks, *self.remarks]))
        problems = read_view(list(self.view.waiting), self.option_set, self.session.sources)[1]
        names = [problem.data for problem in problems if isinstance(problem, NotLoaded)]
        tasks = {name: task for name in names if name not in self.session.unavailable and (task := fetcher(name))}
        if tasks:
            self.banner.state(["Loading the data…"], kind="waiting")
            plan = Plan(rest={name: optional(task) for name, task in tasks.items()}, pressing=set(tasks))
            self.runner.start(plan, self._fetched)
        return bool(tasks)

    def settled(self, view: View, keep: Collection[str] = ()) -> tuple[View, list[UserError]]:
        """The view without the settings that cannot go with the others, and why each went."""
        dropped: list[UserError] = []
        while True:
            try:
                self.scenarios_of(view)
            except UserError as error:
                name = "validation" if error.setting == "test_set" and "test_set" not in view.given else error.setting
                if name and name not in keep and view.without(name) != view:
                    view = view.without(name)
                    dropped.append(UserError(marked(error), name))
                    continue
            return view, dropped

    def _fetched(self, results: Results, done: bool) -> None:
        if done:
            for name, found in results.items():
                if isinstance(found, UserError):
                    self.session.unavailable.add(name)
                    self.remarks += [plainly(found)] * (not isinstance(found, NotLoaded))
                else:
                    self.session.offer(found)
            self.start()

    def _works(self, view: View) -> bool:
        try:
            self.scenarios_of(view)
        except UserError:
            return False
        return True

    def _prunes_nothing(self, view: View) -> bool:
        if not (self.always_prunes or "scan_r2" in RULES[view.given.get("markers", Scenario.markers)].settings):
            return False
        return self._works(view) and any(scenario.scan_r2 == 1 for scenario in self.scenarios_of(view))

    def _with_pruning(self, view: View) -> View:
        """A cross or a pedigree sets no limit on LD. The view gains one; links without it keep their numbers."""
        if self.view.given.get("scan_r2") == USUAL_PRUNING and self._prunes_nothing(self.view.without("scan_r2")):
            view = view.without("scan_r2")
        if "scan_r2" in view.given or not self._prunes_nothing(view):
            return view
        return replace(view, given={**view.given, "scan_r2": USUAL_PRUNING})

    def _is_current(self, given: Settings) -> bool:
        return not (source := given.get("genotypes")) or self.session.sources.get(source.name) == source

    def _shares(self, name: str) -> bool:
        """A page with a population of its own has a size of its own."""
        if name in self.unoffered:
            return False
        return not (name == "n" and "population" in self.fixed) and (name != "model" or self.shares_model)

    def _texts(self, view: View) -> dict[str, str]:
        return dict(View(view.given, view.models).fields())

    def _described(self, name: str, view: View) -> str:
        parameter, values = Scenario.declared()[name], view.models if name == "model" else [view.given.get(name)]
        if name == "genotypes":
            return view.given[name].title if name in view.given else parameter.label
        shown = " and ".join(value_label(parameter, value) for value in values if value is not None)
        is_choice = any(isinstance(value, str) for value in values)
        return f"{parameter.label} “{shown}”" if is_choice else f"{parameter.label} {shown}".strip()

    def _taking(self, chosen: View, names: Sequence[str]) -> View:
        """The view with as many of these settings as it can use, each as in `chosen`."""

        def with_these(view: View, source: View, some: Collection[str]) -> View:
            given = {name: value for name, value in source.given.items() if name in some}
            view = view.without(*some)
            return replace(
                view, given={**view.given, **given}, models=source.models if "model" in some else view.models
            )

        view, together = self.view, [name for name in names if name in POPULATION_CHOICES]
        if not names:
            return view
        if together:
            other = with_these(view, chosen, together)
            other = other.without("n") if "n" in POPULATIONS[self.population_of(other)].defaults else other
            other = self.settled(self._without_outdated(other)[0], together)[0]
            view = other if self._works(other) else view
        rest = [name for name in names if name not in together]
        for some in [rest] if self._works(with_these(view, chosen, rest)) else [[name] for name in rest]:
            view = other if self._works(other := with_these(view, chosen, some)) else view
        if not self._works(view):
            return view
        applies = self.applicable(view) | {"model"}
        idle = with_these(view, self.view, [name for name in names if name in chosen.given and name not in applies])
        return idle if self._works(idle) else view

    def _on_other_genotypes(self, view: View, name: str) -> tuple[View, list[str]]:
        """What was chosen for the last population should not stand in the way of the next, nor be lost to it."""
        view, outdated = self._without_outdated(view)
        view, dropped = self.settled(view, keep=[name])
        gone = {other: value for other, value in self.view.given.items() if other not in view.given}
        sized = "n" in POPULATIONS[self.population_of(view)].defaults
        for other, value in list(self._aside.items()):
            again = replace(view, given={other: value, **view.given})
            if value not in (None, "chosen") and not (other == "n" and sized) and self._works(again):
                view = again
                del self._aside[other]
        passing = {"genotypes", "offspring", "test_set", "only_chromosome"}
        self._aside = {other: value for other, value in gone.items() if other not in passing} | self._aside
        reset = _sentence("Reset to suit these genotypes", (_label(problem.setting or "") for problem in dropped))
        return view, [*reset, *outdated]

    def _without_outdated(self, view: View) -> tuple[View, list[str]]:
        before, after = self._texts(self.view), self._texts(view)
        changed = {name for name in {**before, **after} if before.get(name) != after.get(name)}
        picks = {"test_set": IDENTITIES, "only_chromosome": ["genotypes"], **self.picks}
        return self._without_picks(view, [name for name, causes in picks.items() if changed.intersection(causes)])

    def _without_picks(self, view: View, names: Collection[str]) -> tuple[View, list[str]]:
        tested = "test_set" in names and "test_set" in view.given
        view = view.without(*names)
        if tested and view.given.get("validation") == "chosen":
            view, scheme = view.without("validation"), self._aside.get("validation")
            earlier = replace(view, given={**view.given, "validation": scheme})
            view = earlier if scheme and self._works(earlier) else view
        return view, ["The chosen test set is cleared, as these are other individuals."] * tested


def _label(name: str) -> str:
    return Scenario.declared()[name].label


def _sentence(lead: str, items: Iterable[str]) -> list[str]:
    listed = "; ".join(items)
    return [f"{lead}: {listed}."] * bool(listed)
