"""Walks a student through a lesson: predict, see it happen, read why."""

from functools import partial
from html import escape

import param

from gpexplore.lessons.lesson import Lesson, Question
from gpexplore.lessons.subjects import SUBJECTS
from gpexplore.lessons.syllabus import labels
from gpexplore.lessons.worksheet import worksheet
from gpexplore.pipeline.tasks import Results
from gpexplore.runtime.errors import UserError
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import send_file
from gpexplore.ui.components.glossary import glossed, glossing
from gpexplore.ui.components.inputs import Select
from gpexplore.ui.page import Page
from gpexplore.ui.runner import Runner
from gpexplore.ui.scripted import Scripted
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Fields, Session
from gpexplore.ui.view import View
from gpexplore.ui.wording import plainly

NONE = "None: explore freely"
WAITING = "Working it out…"
MOVED_ON = "The settings are no longer the question's, so its explanation does not describe this page."
ANSWER_STORE = "gpexplore-answers"


class AnswerBook(Scripted):
    store = param.String(ANSWER_STORE)

    script = "answers.js"


class LessonGuide:
    """`menu` goes in the sidebar, `strip` above the page and `answers` anywhere.

    Steps count from 0, and answers from 1.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lesson: Lesson | None = None
        self._step, self._answer = 0, 0
        self._answers: dict[tuple[str, int], int] = {}  # those given so far, for the way back
        self._explanation, self._is_shown = WAITING, True
        titles = {label: name for name, label in labels(HOSTING.lessons.values()).items()}
        self.menu = Select(
            label="Lesson", options={NONE: "", **titles}, value="", sizing_mode="stretch_width",
            margin=(10, 16, 6, 16), css_classes=["setting-lesson"], styles={"--field": "var(--tint)"},
        )  # fmt: skip
        self.menu.param.watch(lambda event: session.soon(self._follow_menu), "value")
        self.strip = markup.html(visible=False, margin=(12, 18, 0, 18), styles={"flex": "none"})
        self.answers = AnswerBook(width=0, height=0, margin=0)
        self._has_place = True  # whether the page in sight is one that lessons use
        self._runner = Runner(session, lambda share, activity: None, lambda error: self._say(plainly(error)))

    def load(self, text: str) -> None:
        """From the link's `lesson` field: name, step and answer, joined by colons. An empty one closes the lesson."""
        if not text:
            self._lesson, self.menu.value = None, ""
            self._runner.cancel()
            self._draw()
            return
        name, step, answer = [*text.split(":"), "", ""][:3]
        if name not in HOSTING.lessons:
            raise UserError(f"This server has no lesson called {name[:40]}.")
        self._lesson = lesson = HOSTING.lesson(name)
        numbers = {str(number): number for number in range(1, 100)}
        self._step = min(numbers.get(step, 1), len(lesson.steps)) - 1
        self._answer = min(numbers.get(answer, 0), len(self._question.choices))
        self.menu.value = name
        self._say(WAITING)

    def open(self, name: str, step: int) -> None:
        self.load(f"{name}:{step + 1}")
        self._go(self._step, 0)

    def fields(self) -> Fields:
        if not self._lesson:
            return []
        return [("lesson", f"{self._lesson.name}:{self._step + 1}" + f":{self._answer}" * bool(self._answer))]

    def view(self) -> tuple[str, Fields]:
        """The page and the view that go with this point of the lesson."""
        assert self._lesson
        views: list[Lesson | Question] = [self._lesson, *self._lesson.steps]
        shown = views[self._step + bool(self._answer)]
        return shown.page, View.of_keywords(shown.settings).fields()

    def start(self) -> None:
        """Work out the numbers of the explanation, if one is due."""
        self._runner.cancel()
        if self._lesson and self._answer:
            self._runner.start(self._question.plan(), self._explain)

    def follow(self, page: Page) -> None:
        """Take note of the page in sight. The explanation stands only while that shows the question's scenario."""
        before, self._has_place = (self._has_place, self._is_shown), page.key in SUBJECTS
        if self._lesson:
            self._is_shown = self._answer == 0 or self._question.is_shown(page.key, dict(page.fields()))
        if before != (self._has_place, self._is_shown):
            self._draw()

    @property
    def _question(self) -> Question:
        assert self._lesson
        return self._lesson.steps[self._step]

    def _follow_menu(self) -> None:
        if self.menu.value != (self._lesson.name if self._lesson else ""):
            self._lesson = HOSTING.lesson(self.menu.value) if self.menu.value else None
            self._go(0, 0)

    def _predict(self, answer: int) -> None:
        question = self._question
        choice, right = question.choices[answer - 1], question.choices[question.answer - 1]
        self._note(answer={"choice": choice, "right": right, "isRight": answer == question.answer})
        self._go(self._step, answer)

    def _note(self, **entry: object) -> None:
        assert self._lesson
        self.answers.send({"lesson": self._lesson.name, "question": self._question.question, **entry})

    def _go(self, step: int, answer: int) -> None:
        self._step, self._answer = step, answer
        self._is_shown = True
        self._say(WAITING)
        if self._lesson:
            self._answers[self._lesson.name, step] = answer
            self._session.open_page(*self.view())
            self._session.scroll_to_top()
        self._session.view_changed()
        self.start()

    def _explain(self, results: Results, done: bool) -> None:
        if done:
            outcome = self._question.outcome(results)
            self._note(explanation=outcome.explanation)
            self._say(outcome.explanation + " (These numbers do not bear the answer out.)" * bool(outcome.failed))

    def _say(self, explanation: str) -> None:
        self._explanation = explanation
        self._draw()

    def _draw(self) -> None:
        lesson = self._lesson
        self.strip.visible = lesson is not None and self._has_place
        if lesson is None:
            return
        question, action = self._question, self._session.action
        place = f"{lesson.title} · question {self._step + 1} of {len(lesson.steps)}"
        if not self._answer:
            gloss = glossing()
            text = gloss(f"{lesson.introduction} " if not self._step else "") + f"<b>{gloss(question.question)}</b>"
            buttons = [
                markup.button(choice, action((self, number), partial(self._predict, number)))
                for number, choice in enumerate(question.choices, start=1)
            ]
            place += " · predict first"
        else:
            right = question.choices[question.answer - 1]
            verdict = f"Right: “{right}”." if self._answer == question.answer else f"Not quite: it is “{right}”."
            explanation = self._explanation if self._is_shown else MOVED_ON
            text = f'<b>{escape(verdict)}</b> <span class="explanation">{glossed(explanation)}</span>'
            restore = action((self, "restore"), partial(self._go, self._step, self._answer))
            buttons = [markup.button("Restore the settings", restore)] * (not self._is_shown) + self._onward(lesson)
        self.strip.object = (
            f'<div class="lesson" aria-live="polite"><p><small>{escape(place)}</small>{text}</p>'
            f'<div class="buttons">{"".join(buttons)}{self._back(lesson)}</div></div>'
        )

    def _finish(self) -> None:
        self.load("")
        self._session.open_page("course", None)

    def _back(self, lesson: Lesson) -> str:
        """From an answer to its question, and from a question to the answer before."""
        if not (self._step or self._answer):
            return ""
        before = (
            (self._step, 0) if self._answer else (self._step - 1, self._answers.get((lesson.name, self._step - 1), 0))
        )
        return markup.button("Previous", self._session.action((self, "back"), partial(self._go, *before)), kind="back")

    def _onward(self, lesson: Lesson) -> list[str]:
        action = self._session.action
        if self._step + 1 < len(lesson.steps):
            return [
                markup.button(
                    "Next question", action((self, "next"), partial(self._go, self._step + 1, 0)), kind="primary"
                )
            ]
        names = list(HOSTING.lessons)
        following = [*names, ""][names.index(lesson.name) + 1]
        sheet = partial(send_file, self._session, f"{lesson.name}.html", partial(worksheet, lesson))
        onward = action((self, "next"), partial(self.open, following, 0) if following else self._finish)
        return [
            markup.button("Worksheet", action((self, "sheet"), sheet), "download"),
            markup.button("Next lesson" if following else "Finish", onward, kind="primary"),
        ]
