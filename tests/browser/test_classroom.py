import io
import runpy
import socket
from xml.etree import ElementTree

import pandas as pd
import psutil
import pytest
from driver import running_server
from playwright.sync_api import expect

from gpexplore import Scenario, run
from gpexplore.scenario.files import read_scenario

VIEW = "?population=unlinked&n=205&n_qtl=20&replicates=2&model=add,epi&measure=r"
CURVE = "Download Accuracy against sample size"


def listening_on(port):
    servers = [connection for child in psutil.Process().children() for connection in child.net_connections()]
    return {each.laddr.ip for each in servers if each.status == psutil.CONN_LISTEN and each.laddr.port == port}


def test_a_student_walks_a_lesson(tab, new_tab):
    tab.open(VIEW)
    tab.choose("lesson", "7.1 · When genes interact")
    lesson = tab.page.locator(".lesson")
    expect(lesson).to_contain_text("predict first")
    assert "architecture" not in tab.page.url

    tab.press("Nearly as well")
    r2 = f"{run(Scenario(population='unlinked', H2=0.8, architecture='sign')).r2.mean():.2f}"
    expect(lesson).to_contain_text("Not quite")
    expect(lesson.locator(".explanation")).to_contain_text(f"to {r2}.")
    assert f"r² = {r2}" in tab.headline
    shared = new_tab().open(tab.page.url.rpartition("/")[2])
    expect(shared.page.locator(".lesson")).to_have_text(lesson.text_content())

    for label in ("Next question", "Nearly all", "Next question", "The additive model"):
        tab.press(label)
    expect(lesson).to_contain_text("Right")
    name, sheet = tab.download("Worksheet")
    assert name == "epistasis.html" and f"to {r2}." in sheet.decode()


def test_each_kind_of_download_opens(tab, new_tab, tmp_path):
    tab.open(VIEW)
    scenario = Scenario(population="unlinked", n=205, n_qtl=20, replicates=2)
    assert ElementTree.fromstring(tab.download(CURVE, "SVG")[1]).tag.endswith("svg")
    assert tab.download(CURVE, "PNG")[1].startswith(b"\x89PNG")
    table = pd.read_csv(io.BytesIO(tab.download(CURVE, "CSV")[1])).set_index(["series", "n"])
    assert table.r["Additive", 205] == pytest.approx(run(scenario).r.mean())

    for label in ("Scenario file", "Python script", "Snapshot (HTML)"):
        name, content = tab.download("Download", label)
        (tmp_path / name).write_bytes(content)
    assert Scenario(**read_scenario(tmp_path / "explore.toml")) == scenario
    script = runpy.run_path(tmp_path / "explore.py")
    assert script["table"].query("model == 'add'").r.tolist() == run(scenario).r.tolist()
    assert "curve" in script["figures"]

    other = new_tab().open("?page=pedigree&replicates=1")
    other.page.get_by_role("button", name="Download", exact=True).click()
    with other.page.expect_file_chooser() as chooser:
        other.page.get_by_role("button", name="Open a scenario file…").click()
    with other.changing():
        chooser.value.set_files(tmp_path / "explore.toml")
    assert (other.headline, other.figures()) == (tab.headline, tab.figures())

    other.page.goto((tmp_path / "explore.html").as_uri())
    expect(other.page.locator("h1")).to_have_text(tab.headline)
    assert other.page.evaluate("[...document.images].filter((image) => image.naturalWidth > 0).length") == 4


def test_looks_change_the_drawing_and_not_the_numbers(tab):
    tab.open(VIEW)
    light = tab.figures()["accuracy-against-sample-size"]["Dots"]
    tab.press("Dark theme")
    tab.press("Projector mode")
    tab.open(tab.page.url.rpartition("/")[2])
    dark = tab.figures()["accuracy-against-sample-size"]["Dots"]
    assert dark["y"] == light["y"] and dark["color"] != light["color"] and dark["size"] > light["size"]


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (390, 844)])
def test_the_page_fits_its_window(new_tab, width, height):
    tab = new_tab(width=width, height=height).open(VIEW)
    across, down = tab.page.locator(".main").evaluate(
        "(area) => [area.scrollWidth - area.clientWidth, area.scrollHeight - area.clientHeight]"
    )
    assert across == 0 and (down == 0) == (width > 800)
    last_tool = tab.page.get_by_role("button", name="Dark theme", include_hidden=True).bounding_box()
    assert last_tool["x"] + last_tool["width"] <= width


def test_only_a_lan_server_is_open_to_others_and_a_restart_brings_the_view_back(new_tab, server, tmp_path):
    assert listening_on(int(server.rpartition(":")[2])) == {"127.0.0.1"}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with running_server(tmp_path / "log", port=port) as address:
        tab = new_tab(address).open(VIEW)
        tab.nudge("H2")
        before = tab.headline, tab.figures()
        assert tab.faults == []
    expect(tab.page.locator(".gp-toast")).to_contain_text("connection")
    with running_server(tmp_path / "log", "--lan", port=port):
        tab.page.wait_for_function("!document.querySelector('.gp-toast')")
        assert (tab.settle().headline, tab.figures()) == before
        assert listening_on(port) == {"0.0.0.0"}
        tab.nudge("n", "End")
        assert "shared server takes up to 2,500" in tab.headline
        tab.page.close()
    tab.faults.clear()  # the browser reports each failed attempt to reconnect


def test_a_page_that_cannot_connect_says_so(tab):
    tab.page.route_web_socket("**/ws", lambda socket: socket.close())
    tab.page.goto(tab.address)
    expect(tab.page.get_by_role("status")).to_contain_text("could not connect")
    tab.page.close()
    tab.faults.clear()  # the browser reports the failure too
