"""The lessons by week. The student's progress is drawn in the browser, and never reaches the server."""

from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import param

from gpexplore.lessons.syllabus import heading, labels
from gpexplore.plots.board import NoOptions
from gpexplore.plots.chart import Span
from gpexplore.ui.components import markup
from gpexplore.ui.components.controls import section_head
from gpexplore.ui.components.lesson_guide import ANSWER_STORE
from gpexplore.ui.page import Page, page_layout
from gpexplore.ui.scripted import Scripted
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Session

HERE = Path(__file__).parent
STYLES = [markup.PARTS_CSS, (HERE / "course.css").read_text(encoding="utf-8")]
ADVICE = (
    "Each question asks you to predict. Then the page works it out, and the explanation uses its numbers.",
    "A wrong prediction is fine: most answers are meant to surprise.",
    "Point at an underlined word to see what it means. The book in the header lists them all.",
    "Your first answer to each question is kept in this browser only. Download them to hand in.",
)


class Syllabus(Scripted):
    weeks = param.List([])
    store = param.String(ANSWER_STORE)

    script = "pages/course.js"


class CoursePage(Page):
    key, title, order = "course", "Course", 1.5
    setting_set = NoOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._syllabus = Syllabus(
            self._heard, weeks=_weeks(), stylesheets=STYLES, sizing_mode="stretch_width", margin=0
        )
        advice = section_head("How it works", "", False) + "".join(f'<p class="advice">{text}</p>' for text in ADVICE)
        self.sidebar = markup.html(advice, margin=(8, 16))
        self.sidebar.stylesheets = STYLES
        self.main = page_layout(self.banner, self._syllabus)

    def refresh(self) -> None:
        weeks = {lesson.week for lesson in HOSTING.lessons.values() if lesson.week}
        self.banner.state(
            ["Genomic prediction in ", Span(f"{len(HOSTING.lessons)} lessons"), f", over {len(weeks)} weeks."]
        )
        self.remark()

    def _heard(self, message: Any) -> None:
        match message:
            case {"lesson": str(name), "step": int(step)} if name in HOSTING.lessons:
                self.session.soon(partial(self.session.open_lesson, name, step))


def _weeks() -> list[dict[str, Any]]:
    lessons, titles = HOSTING.lessons.values(), labels(HOSTING.lessons.values())
    return [
        {
            "heading": heading(week),
            "lessons": [
                {"name": each.name, "title": titles[each.name], "questions": each.questions} for each in together
            ],
        }
        for week, together in groupby(lessons, lambda lesson: lesson.week)
    ]
