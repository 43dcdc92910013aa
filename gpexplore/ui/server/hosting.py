"""What a server offers to all its sessions."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from gpexplore.io.dataset import find_datasets
from gpexplore.lessons.lesson import Lesson
from gpexplore.lessons.reading import all_lessons, built_in_entries, built_in_lesson
from gpexplore.lessons.syllabus import Entry
from gpexplore.pipeline.allowance import PRIVATE, SHARED, Allowance
from gpexplore.pipeline.workload import workload_of
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import marked
from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.scenario import Scenario
from gpexplore.scenario.sources import Source, files_source, private_source


@dataclass
class Hosting:
    """`gpexplore serve` fills this in; under `panel serve` it stays as it is."""

    data_sets: dict[str, Source] = field(default_factory=dict)
    # All lessons, if a lecturer has added some.
    own_lessons: dict[str, Lesson] = field(default_factory=dict)
    # The address for other machines, if they may connect.
    lan_url: str | None = None
    shared: bool = False

    @property
    def allowance(self) -> Allowance:
        return SHARED if self.shared else PRIVATE

    @property
    def lessons(self) -> dict[str, Entry]:
        return {name: Entry.of(lesson) for name, lesson in self.own_lessons.items()} or built_in_entries()

    def lesson(self, name: str) -> Lesson:
        return self.own_lessons.get(name) or built_in_lesson(name)

    def offer(self, data: Path | None, lessons: Path | None) -> None:
        """Read these folders now. Raises UserError for a bad file."""
        self.own_lessons = all_lessons(lessons) if lessons else {}
        self.data_sets = self.data_sets_in(data) if data else {}

    def data_sets_in(self, folder: Path) -> dict[str, Source]:
        sources = {}
        for name, files in find_datasets(folder).items():
            try:
                source = private_source(name, files_source(name, files).step(), SHARED_CACHE)
            except UserError as error:
                raise UserError(f"In the data set {name}: {marked(error)}") from None
            # Other people's scripts and commands name the folder alone, so that this machine's paths stay its own.
            sources[name] = replace(source, address=name if self.shared else str(folder.absolute() / name))
        return sources

    def check(self, scenario: Scenario) -> None:
        """Refuse a job that is too large for this machine, or for one user's part of it."""
        self.allowance.check(workload_of(scenario.settings), scenario.given)


HOSTING = Hosting()
