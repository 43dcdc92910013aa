"""A new batch of genotypes, predicted from a model that was saved earlier."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import panel as pn

from gpexplore.io.options import ReadOptions
from gpexplore.io.uploads import Uploads, named_files, read_uploads
from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.board import NoOptions
from gpexplore.plots.pages.prediction import new_batch
from gpexplore.runtime.errors import UserError
from gpexplore.scenario.sources import private_source
from gpexplore.studies.saved_model.archive import read_model
from gpexplore.studies.saved_model.model import Applied
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import Card, column, row, send_file
from gpexplore.ui.components.inputs import Select, TextInput
from gpexplore.ui.page import Page, page_layout
from gpexplore.ui.pages.prediction.choices import READING, TEXTS, reading_of
from gpexplore.ui.pages.prediction.limits import check_upload, stated_limits, upload_cap
from gpexplore.ui.pages.prediction.parts import heading, html, tall_card
from gpexplore.ui.pages.prediction.uploader import HINTS, Uploader
from gpexplore.ui.session import Session

NEEDED = {"model": "The model.npz that Your data or gpexplore predict saved", "genotypes": HINTS["genotypes"]}
ZONES = {**NEEDED, "pedigree": HINTS["pedigree"]}
ABOUT_TABLE = (
    "Markers are matched to the model's by name, and alleles by letter. A marker or a call that is missing stands at "
    "the training set's mean. The download has every row."
)
ABOUT_DISTANCE = (
    "The root mean square of an individual's calls, standardised as in the training set, whose own individuals lie at "
    "about 1. One that lies farther out than any of them is of other material, and the model may say little of it."
)
DOWNLOADS = {"Predictions (CSV)": "predictions.csv", "Predictions (Excel)": "predictions.xlsx"}
# How much larger than its file a model may be once unpacked.
UNPACKING = 4


class NewBatch(Page):
    key, title, order = "apply", "Apply a saved model", 5
    under = "data"
    waiting = "Give a saved model and new genotypes, in any format, and get their predictions."
    setting_set, texts = NoOptions, tuple(text for text in TEXTS if text.name in READING)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._applied: Applied | None = None
        self._uploader = Uploader(session, self._files_changed, self.progress, self.fail, ZONES)
        self._boxes: dict[str, Any] = {}
        self.sidebar = pn.Column(sizing_mode="stretch_width")
        self._cards = [
            Card(session, new_batch.TABLE_TITLE, ABOUT_TABLE),
            Card(session, new_batch.DISTANCE_TITLE, ABOUT_DISTANCE, 1.6),
        ]
        about = html(
            heading("Your files", f"{stated_limits()} Only this browser tab can see them."), margin=(0, 0, 8, 0)
        )
        files = tall_card(about, self._uploader.zones)
        files.styles = {**files.styles, "min-height": "calc(320px * var(--scale))"}
        self.main = page_layout(self.banner, row(column(files, self._cards[1]), self._cards[0]), min_height=640)

    def interrupt(self) -> None:
        super().interrupt()
        self._uploader.pause()

    def refresh(self) -> None:
        self.interrupt()
        self._applied, uploads = None, self._uploader.uploads
        self.remark()
        self._show_buttons()
        for name in self.view.texts:
            self._ask_for(name)
        for card in self._cards:
            card.outdate()
        if lacking := [role for role in NEEDED if role not in uploads]:
            self.progress(1, "")
            self.banner.state([f"Now add the {lacking[0]}." if uploads else self.waiting])
            return
        self.banner.state(["Reading your files…"], kind="waiting")
        plan = Plan({"applied": partial(_apply, uploads, reading_of(self.view), self.session)})
        self._uploader.fetch(lambda: self.runner.start(plan, self._draw))

    def fail(self, error: UserError) -> None:
        super().fail(error)
        if error.setting in READING:
            self._ask_for(error.setting)

    def _files_changed(self) -> None:
        """How one file was read says nothing of the next."""
        for box in self._boxes.values() if self._applied else ():
            box.value = ""
        self.change(self.view)

    def _ask_for(self, name: str) -> None:
        if name not in self._boxes:
            about = READING[name]
            kind = partial(Select, options=["", *about["choices"]]) if "choices" in about else TextInput
            box = self._boxes[name] = kind(
                label=about["label"], description=about["help"], value=self.view.text(name),
                sizing_mode="stretch_width", margin=(8, 16, 6, 16), css_classes=[f"setting-{name}"],
            )  # fmt: skip
            box.param.watch(lambda event: self._read_with(name, event.new), "value")
            self.sidebar.append(box)

    def _read_with(self, name: str, value: str) -> None:
        try:
            reading_of(view := self.view.with_text(name, value))
        except UserError as error:
            self.fail(error)
        else:
            self.change(view)

    def _draw(self, results: Results, done: bool) -> None:
        applied = self._applied = results["applied"]
        self._cards[0].show(new_batch.batch_table(applied))
        self._cards[1].show(new_batch.distance_chart(applied))
        self.banner.names = (str(applied.summary["trait"]),)
        self.banner.state([applied.result], [f"model trained on {applied.summary['n_training']:,} individuals"])
        self.remark(applied.notes)
        self._show_buttons()

    def _show_buttons(self) -> None:
        action = self.session.action
        buttons = [
            markup.button("Back to Your data", action((self, "back"), lambda: self.session.open_page("data", None)))
        ]
        if applied := self._applied:
            for label, name in DOWNLOADS.items():
                send = partial(send_file, self.session, name, partial(_file, applied, name))
                buttons.append(markup.button(label, action((self, name), send), "download"))
        self.banner.buttons.object = f'<div class="buttons">{"".join(buttons)}</div>'


def _file(applied: Applied, name: str) -> bytes:
    return applied.files()[name]


def _apply(uploads: Uploads, reading: ReadOptions, session: Session) -> Applied:
    (saved,), batch = uploads["model"], {role: files for role, files in uploads.items() if role != "model"}
    with TemporaryDirectory(prefix="gpexplore-") as folder:
        saved.copy_to(path := Path(folder, "model"))
        with path.open("rb") as file:
            model = read_model(file, saved.name, UNPACKING * upload_cap())
    check_upload(dataset := read_uploads(batch, reading))
    return model.apply(private_source(named_files(batch).label, dataset, session.cache))
