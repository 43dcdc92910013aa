"""What a browser is sent of a tree of parts, and what it may change there."""

import json

import panel as pn
import pytest

from gpexplore.ui.components.inputs import FileButton, IntInput, MultiChoice, Select
from gpexplore.ui.components.plot import Plot
from gpexplore.ui.mirror import Mirror


def news(mirror):
    return json.loads(mirror.changes())


def test_only_what_is_in_sight_and_has_changed_is_sent():
    shown, hidden = (pn.pane.HTML(text, stylesheets=["p {}"]) for text in ("one", "two"))
    folded = pn.Column(hidden, visible=False)
    mirror = Mirror({"main": (main := pn.Column(shown, folded))})
    first = mirror.changes()
    assert "one" in first and "two" not in first and first.count("p {}") == 1
    assert mirror.changes() == ""
    shown.object = "three"
    assert news(mirror)["parts"] == {"0": {"html": "three"}}
    folded.visible = True
    assert "two" in (unfolded := mirror.changes()) and "p {}" not in unfolded
    main.objects = [shown]
    assert sorted(news(mirror)["gone"]) == ["1", "2"]
    main.objects = [shown, folded]
    assert "two" in mirror.changes()


def test_a_users_choice_is_not_echoed_and_one_that_is_not_on_offer_is_put_back():
    mirror = Mirror({"main": (select := Select(options={"Few": 1, "Many": 9}, value=1))})
    mirror.changes()
    mirror.deliver({"to": "main", "value": "Many"})
    assert (select.value, mirror.changes()) == (9, "")
    mirror.deliver({"to": "main", "value": "All"})
    assert (select.value, news(mirror)["parts"]) == (9, {"main": {"properties": {"value": "Many"}}})


@pytest.mark.parametrize("wrong", [None, 1.5, True, "x", [["a"]], {"a": 1}])
def test_a_letter_of_the_wrong_form_changes_nothing(wrong):
    picked = []
    parts = {"a": IntInput(value=3), "b": MultiChoice(options=["a"]), "c": Plot(picked.append), "d": pn.pane.HTML()}
    mirror = Mirror(parts)
    mirror.changes()
    for key in [*parts, "unknown", wrong]:
        mirror.deliver({"to": key, "value": wrong})
        mirror.deliver({"to": key, "message": {"size": wrong, "picked": wrong}})
    mirror.deliver(wrong)
    assert (parts["a"].value, parts["b"].value, picked) == (3, [], [])


def test_a_message_waits_for_its_part_to_be_drawn_and_holds_nothing_that_json_lacks():
    mirror = Mirror({"main": (part := IntInput(visible=False))})
    part.send({"number": float("nan")})
    assert news(mirror)["messages"] == []
    part.visible = True
    assert news(mirror)["messages"] == [["main", {"number": None}]]


def test_a_file_is_put_together_from_its_pieces_and_cut_just_beyond_the_limit():
    opened = []
    button = FileButton(lambda *file: opened.append(file), most_bytes=5)
    for pieces in ([b"abc", b"de"], [b"abc", b"def", b"ghi"]):
        for place, piece in enumerate(pieces, start=1):
            button.heard({"name": "f", "start": 3 * (place - 1), "piece": piece, "last": place == len(pieces)})
    assert opened == [("f", b"abcde"), ("f", b"abcdef")]
