"""The page of a run, clicked through in Chromium. The numbers are those of page.c."""

import json
import os
import re
import shutil

import pytest

from support.browser import Browser
from support.processes import ROOT, execute

NAME = os.fsdecode(b"</script><img src=x>\"'\\&amp;<!--\x1b[31m\xff\xc3\xa9")
SHOWN = "</script><img src=x>\"'\\&amp;<!--?[31m?é"
SELECTED = "#tree [aria-selected=true] td:first-child"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def command(sonde, openmpi):
    program = openmpi.build("page.c", "-O1", f"-I{sonde.include}")
    # A cached binary may be older than its source, which would then not be shown.
    return openmpi.launch(2, shutil.copy(program, sonde.new_folder()), NAME)


@pytest.fixture(scope="module")
def run(sonde, command):
    return sonde.run(command, "--quiet", "--trace")


@pytest.fixture(scope="module")
def page(run):
    return page_of(run)


def page_of(run, *options):
    file = run.sonde.new_folder() / "page.html"
    run.text("--format", "html", "-o", file, *options)
    return file


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text(), re.S)[1])


def tuples(numbers, size):
    return [numbers[i : i + size] for i in range(0, len(numbers), size)]


def every_page(browser):
    """Clicks through the navigation, and yields each page's name."""
    names = browser.texts("nav a")
    assert len(names) == 14
    for name in names:
        browser.click("nav a", name)
        assert browser.text("nav [aria-current]") == name
        yield name


def reload(browser, page):
    browser.open(page, browser.evaluate("location.hash"))


def test_names_stay_text_on_every_page(browser, page):
    browser.open(page)
    texts = {}
    for name in every_page(browser):
        assert not browser.texts("img"), name
        texts[name] = browser.text("main")
        assert not re.search("NaN|undefined|Infinity|\x1b", texts[name]), name
    for name in ("Overview", "Communication", "More"):
        assert SHOWN in texts[name], name
    assert "<img src=x>\"'?[31m?" in texts["Files"]
    assert "--enable memory" in texts["Memory"]
    assert not browser.texts(".badge")


def test_the_overview_has_the_findings_and_the_efficiencies(browser, run, page):
    browser.open(page)
    summary, findings = run.row("summary"), run.rows("findings")
    assert len(browser.texts(".finding")) == len(findings) > 0
    assert browser.texts(".finding h3")[0].startswith(findings[0]["title"][:12])
    fields = ("parallel_efficiency", "load_balance", "communication_efficiency")
    fields += ("serialisation_efficiency", "transfer_efficiency")
    shown = [float(text.rstrip("%")) / 100 for text in browser.texts(".factor .number")]
    assert shown == pytest.approx([summary[field] for field in fields], abs=0.0006)
    browser.click("td a", "MPI_Recv")
    assert browser.text(SELECTED) == "MPI_Recv"


def test_the_tree_by_keyboard_with_spread_and_source(browser, page):
    browser.open(page, "#page=tree")
    browser.press("/", *"i_se")
    assert [row[0] for row in browser.rows("#tree tbody tr")] == ["▾main", "▾pass", "MPI_Send"]
    browser.press("Tab", "Home", "ArrowDown", "ArrowLeft")
    assert browser.text(SELECTED) == "▸pass"
    browser.press("ArrowRight", "ArrowRight")
    reload(browser, page)
    assert browser.text(SELECTED) == "MPI_Send"
    facts = dict(zip(browser.texts("#details dt"), browser.texts("#details dd")))
    assert (facts["Calls"], facts["Sent"]) == ("6", "3.00 KiB")
    assert [tip[:6] for tip in browser.texts("#details svg title")] == ["rank 0", "rank 1"]
    assert "/* </script><img src=x> */" in browser.text(".listing .hot")


@pytest.mark.command
def test_spreads_are_the_ranks_times(run, page):
    data = data_of(page)
    spreads = next(table for table in data["tables"] if table["view"] == "paths")["spreads"]
    by_name = {data["names"][data["paths"][path - 1][1]][0]: bars for path, *bars in spreads}
    for name in ("MPI_Recv", "pass", "main"):
        times = [run.row("paths", by="rank", rank=rank, name=name)["time_s"] for rank in (0, 1)]
        assert by_name[name] == pytest.approx(times, rel=1e-5)
    assert by_name["answer"][0] == 0 and by_name["answer"][1] >= 0.06


def test_bottom_up_flat_and_flames(browser, page):
    browser.open(page, "#page=tree&q=MPI_Recv")
    browser.click("#mode-flat")
    [(_, _, self_time, _, calls)] = browser.rows("#tree tbody tr")
    assert calls == "6"
    browser.click("#mode-up")
    browser.click("#tree td", "MPI_Recv")
    browser.press("ArrowRight", "ArrowDown")
    rows = browser.rows("#tree tbody tr")
    assert [(row[0][1:], row[2]) for row in rows[:2]] == [
        ("MPI_Recv", self_time),
        ("pass", self_time),
    ]
    browser.click("nav a", "Flame")
    assert browser.text(".flame [aria-current]") == "MPI_Recv"
    browser.click(".flame [aria-current]")
    assert browser.texts(".flame button") == ["main", "pass", "MPI_Recv"]
    browser.press("ArrowUp")
    assert browser.text("#details h2").startswith("pass")


def test_heat_map_sizes_and_theme(browser, page):
    browser.open(page, "#page=communication")
    assert browser.text("#pair") == "From rank 0 to rank 1: 2.93 KiB in 3 messages"
    browser.click("#heat", at=(0.25, 0.25))
    assert browser.text("#pair") == "From rank 0 to rank 0: nothing"
    browser.press("ArrowDown")
    colour = "getComputedStyle(document.body).backgroundColor"
    light = browser.evaluate(colour)
    browser.click("#theme")
    reload(browser, page)
    assert browser.evaluate(colour) != light
    assert browser.text("#pair") == "From rank 1 to rank 0: 72 B in 3 messages"
    tips = browser.text("svg title")
    assert "16 B to under 32 B: 6 calls" in tips and "512 B to under 1 KiB: 6 calls" in tips


@pytest.mark.command
def test_the_timeline_has_the_messages_and_the_critical_path(run, page):
    timeline = data_of(page)["timeline"]
    ranks = [None] + [lane["rank"] for lane in timeline["lanes"]]
    messages = [(ranks[a], ranks[b], size) for a, b, _, _, size in tuples(timeline["messages"], 5)]
    assert messages == [(0, 1, 1000), (1, 0, 24)] * 3
    legs = tuples(timeline["legs"], 3)
    assert all(a[1] + a[2] == b[1] for a, b in zip(legs, legs[1:]))
    for rank in (0, 1):
        drawn = sum(length for lane, _, length in legs if ranks[lane] == rank) / 1e9
        listed = sum(row["time_s"] for row in run.rows("critical-path", by="rank", rank=rank))
        assert drawn == pytest.approx(listed, abs=0.002)


def test_the_timeline_zooms_and_selects(browser, page):
    _, _, sent, _, _ = data_of(page)["timeline"]["messages"][:5]
    browser.open(page, "#page=timeline")
    assert browser.text("#window").endswith(", 6 messages")
    browser.drag("#lanes", (0.5, 0.5), (0.6, 0.5))
    zoomed = browser.text("#window")
    reload(browser, page)
    assert browser.text("#window") == zoomed and ", 6 messages" not in zoomed
    browser.open(page, f"#page=timeline&from={sent / 1e9 - 0.08}&to={sent / 1e9 - 0.04}")
    browser.click("#lanes", at=(0.5, 0.05))
    browser.press("+", "ArrowDown")
    assert browser.text("#window") == "20.0 ms, 0 messages"
    assert " on rank 0: " in browser.text("#slice")
    browser.click("#rows-stacks")
    browser.click("#whole")
    assert browser.text("#window").endswith(", 6 messages")


@pytest.mark.command
def test_a_long_trace_is_reduced_and_says_so(browser, sonde, command):
    page = page_of(sonde.run([*command, "flood"], "--quiet", "--trace"))
    timeline = data_of(page)["timeline"]
    assert sum(len(lane["slices"]) for lane in timeline["lanes"]) <= 5 * 80_000
    assert len(timeline["messages"]) == 5 * 11_252  # One in 4 of 45,006.
    browser.open(page, "#page=timeline")
    assert "lasted less than" in browser.text(".remark")
    assert "one in 4 of the messages" in browser.text(".remark")


def test_an_incomplete_run_is_marked_on_every_page(browser, sonde, command):
    run = sonde.run([*command, "die"], "--quiet", "--disable", "sampling", status=None)
    browser.open(page_of(run))
    for name in every_page(browser):
        assert browser.text(".badge") == "Incomplete run"
        assert "The run is incomplete" in browser.text(".warning"), name
        assert not re.search("NaN|undefined|Infinity", browser.text("main")), name
        assert name != "Timeline" or "sonde run --trace" in browser.text(".absent")
    browser.open(page_of(run, "--view", "functions", "--by", "rank"))
    assert "The run is incomplete" in browser.text(".warning")


def test_a_view_opens_its_page_or_is_one_table(browser, run):
    browser.open(page_of(run, "--view", "matrix", "--ranks", "1"))
    assert browser.text("nav [aria-current]") == "Communication"
    assert "only rank 1 of 2" in browser.text("header")
    browser.open(page_of(run, "--view", "matrix", "--top", "5"))
    assert not browser.texts("nav")
    rows = [["p2p", "0", "1", "3", "2.93 KiB"], ["p2p", "1", "0", "3", "72 B"]]
    assert browser.rows("tbody tr") == rows
    browser.click("th button", "from")
    assert browser.rows("tbody tr") == rows[::-1]


def test_many_ranks_are_grouped(browser, sonde):
    folder = sonde.new_folder() / "run.sonde"
    builds = (sonde.prefix, sonde.prefix.parent, ROOT / "build")
    generator = next(b / "bin/generate-run" for b in builds if (b / "bin/generate-run").exists())
    execute([generator, folder, "130"])
    browser.open(page_of(sonde.open(folder)), "#page=communication&pair=2-4")
    # Only rank 3 and rank 4 are neighbours: 1,000 steps of 50 routines, of 64 (R + 1) bytes each.
    assert browser.text("#pair") == "From ranks 2–3 to ranks 4–5: 77.8 MiB in 50,000 messages"
    browser.click("nav a", "Call tree")
    assert len(browser.texts("#details svg title")) == 65
    assert "mean of 2 ranks" in browser.text("#details")
