import pytest

from gpexplore import Scenario, UserError, breed, predict
from gpexplore.cli.main import main
from gpexplore.lessons.glossary import GLOSSARY, pieces
from gpexplore.lessons.reading import all_lessons, built_in_entries, built_in_lessons, read_lesson
from gpexplore.lessons.subjects import SUBJECTS
from gpexplore.lessons.syllabus import WEEKS, Entry
from gpexplore.lessons.worksheet import worksheet
from gpexplore.ui.pages import PAGES

OWN = """
title = "Noise <b>and</b> signal"
settings = { population = "unlinked", n = 100, n_qtl = 5, replicates = 2 }

[[step]]
question = "More heritability?"
choices = ["Worse", "Better"]
answer = 2
settings = { H2 = 0.95 }
values = { before = { H2 = 0.1 }, after = {} }
claims = ["after > before + 0.2"]
explanation = "From {before} to {after}."
"""


@pytest.mark.parametrize("name", built_in_lessons())
def test_a_lesson_claims_only_what_happens(name):
    for step in built_in_lessons()[name].steps:
        assert step.claims
        outcome = step.outcome(step.plan().run())
        assert outcome.failed == (), outcome.explanation
        assert "{" not in outcome.explanation


def test_a_lecturers_lesson_joins_the_others_and_prints_with_a_computed_key(tmp_path):
    (tmp_path / "10-mine.toml").write_text(OWN)
    lessons = all_lessons(tmp_path)
    assert list(lessons) == [*built_in_lessons(), "mine"]
    step = lessons["mine"].steps[0]

    assert main(["worksheet", "mine", "--lessons", str(tmp_path), "--out", str(tmp_path)]) == 0
    sheet = (tmp_path / "mine.html").read_text(encoding="utf-8")
    questions, key = sheet.split("Answer key")
    assert "More heritability?" in questions
    assert step.outcome(step.plan().run()).explanation in key
    assert "<b>and</b>" not in sheet
    assert "do not bear" not in sheet


def test_the_key_shows_the_card_that_a_step_names_even_a_table(tmp_path):
    step = 'answer = 2\npage = "relationships"\ncard = "table"'
    (tmp_path / "own.toml").write_text(OWN.replace("answer = 2", step).replace("0.95", "0.95, n = 60, replicates = 1"))
    main(["worksheet", "own", "--lessons", str(tmp_path), "--out", str(tmp_path)])
    sheet = (tmp_path / "own.html").read_text(encoding="utf-8")
    assert "<td>VanRaden</td>" in sheet and "<img" not in sheet


def test_the_key_says_when_the_numbers_contradict_the_answer(tmp_path):
    (tmp_path / "wrong.toml").write_text(OWN.replace("after > before + 0.2", "after < before"))
    main(["worksheet", "wrong", "--lessons", str(tmp_path), "--out", str(tmp_path)])
    assert "after &lt; before does not hold" in (tmp_path / "wrong.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("H2 = 0.95", "H3 = 0.95", "step 1.*Did you mean H2"),
        ("answer = 2", "answer = 3", "from 1 to 2"),
        ("{after}", "{later}", "later is not among"),
        ("after > before + 0.2", "after >> before", "must compare two values"),
        ("question =", "qestion =", "Did you mean question"),
        ("after = {}", 'after = "r3"', "value after.*measure must be one of"),
        ("n = 100", "model = 3", "model must be a name"),
        ("H2 = 0.95", "model = [3]", "step 1.*model must be a name"),
        ("after = {}", 'after = "within_accuracy"', "value after.*undefined.*needs a pedigree"),
        ("answer = 2", 'answer = 2\ncard = "tree"', "card must be one of curve"),
        ("n = 100", 'genotypes = "x.bed"', "cannot set genotypes"),
        ('title = "', 'week = 0\ntitle = "', "week must be"),
        ("answer = 2", "answer = 2\ngrey = { H3 = 1 }", "Did you mean H2"),
        ("answer = 2", 'answer = 2\npage = "data"', 'needs data = "example"'),
        ("answer = 2", 'answer = 2\npage = "papers"', "gives a lesson no values"),
        ("after = {} }", 'after = { cycle = 21 } }\npage = "breeding"', "cycle must be one of 0, 1"),
        ('title = "', 'page = "nowhere"\ntitle = "', "page must be one of"),
    ],
)
def test_a_slip_in_a_lesson_is_named(tmp_path, old, new, message):
    (tmp_path / "slip.toml").write_text(OWN.replace(old, new))
    with pytest.raises(UserError, match=message):
        read_lesson(tmp_path / "slip.toml")


def one_step(tmp_path, page, settings, values):
    step = 'question = "?"\nchoices = ["a"]\nanswer = 1\nexplanation = "{x} {x:1} {x:%}"'
    text = f'title = "T"\npage = "{page}"\nsettings = {{ {settings} }}\n[[step]]\n{step}\nvalues = {{ x = {values} }}'
    (tmp_path / "one.toml").write_text(text)
    lesson = read_lesson(tmp_path / "one.toml")
    return lesson, lesson.steps[0]


def test_a_programmes_value_is_that_of_breed(tmp_path):
    settings = "cycles = 3, candidates = 30, chromosomes = 2, chip = 50, replicates = 2"
    _, step = one_step(tmp_path, "breeding", settings, '{ select_on = "phenotype", year = 5 }')
    scenario = Scenario(**SUBJECTS["breeding"].pinned(step.settings, {"select_on": "phenotype"}))
    assert step.means(step.plan().run())["x"] == pytest.approx(breed(scenario).query("year == 5").gain.mean())


def test_a_value_on_the_example_is_that_of_predict(tmp_path):
    lesson, step = one_step(tmp_path, "data", 'data = "example", trait = "weight"', '{ factors = "sex" }')
    r = predict("public:example", trait="weight", factors="sex").summary["cv_r"]
    assert step.outcome(step.plan().run()).explanation == f"{r:.2f} {r:.1f} {r:.0%}"
    assert b"<img" in worksheet(lesson)
    fields = {"data": "example", "trait": "weight", "step": "crosses"}
    assert step.is_shown("data", fields)
    assert not any(step.is_shown("data", fields | other) for other in ({"data": "your-files"}, {"maf": "0.2"}))


def test_a_lesson_by_hand_prints_its_matrix():
    assert "<td>1.125</td>" in worksheet(built_in_lessons()["building-a"]).decode()


def test_lessons_can_use_every_tab_but_their_own():
    assert {key for key, page in PAGES.items() if not page.under} - set(SUBJECTS) == {"course"}


def test_every_week_has_lessons_and_a_replacement_keeps_its_place(tmp_path):
    weeks = [lesson.week for lesson in built_in_lessons().values()]
    assert weeks == sorted(weeks) and set(weeks) == set(WEEKS) and len(weeks) >= 20
    (tmp_path / "leakage.toml").write_text(OWN)
    assert list(all_lessons(tmp_path)) == list(built_in_lessons())


def test_the_glossary_marks_whole_terms_once():
    text = "G-BLUP, not OLD or me: Markers, LD and markers"
    found = list(pieces(text, set()))
    assert "".join(piece for piece, _ in found) == text
    terms = {"G-BLUP": "G-BLUP", "Markers": "Marker", "LD": "LD"}
    assert [each for each in found if each[1]] == [(piece, GLOSSARY[term]) for piece, term in terms.items()]


def test_the_menu_lists_the_lessons_as_they_are_read():
    assert list(built_in_entries().values()) == [Entry.of(lesson) for lesson in all_lessons().values()]
