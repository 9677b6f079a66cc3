"""The README and the pages of docs/: their links, and the commands that they show."""

import re

import pytest

from support.processes import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """The file and the anchor of each link within the project."""
    for target in re.findall(r"\]\(([^):]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert set(PAGES) - {file for file, _ in links(README)} == {README}


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def shown(command):
    """The words after `sonde COMMAND`, up to the program that it may start, and their page."""
    for page in PAGES:
        for rest in re.findall(rf"(?:^ {{4}}.*|`)\bsonde {command} ([^`#\n]*)", prose(page), re.M):
            yield page.name, re.split(r"\b(?:mpirun|mpiexec|srun|oshrun)\b|\./", rest)[0]


@pytest.mark.parametrize("command", ["run", "report", "top", "export", "diff", "score", "doctor"])
def test_the_commands_shown_are_known(sonde, command):
    known = set(re.findall(r"^  (?:-\w, | {4}(?=--))?([\w-]+)", sonde(command, "-h").stdout, re.M))
    known |= {"--help-markdown", "VIEW", "FORMAT", "runs", "settings", "functions", "paths"}
    unknown = [
        f"{page}: {word}"
        for page, words in shown(command)
        for word in re.findall(r"--[\w-]+|(?:(?<=--view )|(?<=--to ))[\w-]+", words)
        if word not in known
    ]
    assert list(shown(command)) and unknown == []


def test_reports_are_shown_with_their_run():
    assert [page.name for page in PAGES if "\n    sonde report --" in prose(page)] == []
