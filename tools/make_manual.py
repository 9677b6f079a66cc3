"""Writes the manual pages and bash's completion from the help of a built sonde command.

The help comes from the tables of commands, options, views and formats, so a new row needs no edit
here.
"""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

TEMPLATE = Path(__file__).resolve().parents[1] / "packaging/completion.bash"
FLAG = re.compile(r"(?:(-\w), )?(--[\w-]+)(?: (.+))?")


@dataclass
class Section:
    text: str
    entries: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str | None:
        """That of a section whose text is a heading, such as "Views:"."""
        return self.text[:-1] if re.fullmatch(r"\w+( \w+){0,2}:", self.text) else None


@dataclass
class Help:
    usage: str
    sections: list[Section]

    def entries(self, title: str) -> dict[str, str]:
        return next((s.entries for s in self.sections if s.title == title), {})

    def options(self) -> dict[str, str]:
        """Those of all sections."""
        entries = (entry for section in self.sections for entry in section.entries.items())
        return {term: meaning for term, meaning in entries if term.startswith("-")}


def output(*command: str) -> str:
    # An empty environment, since the builder's SONDE_ variables are not the reader's.
    return subprocess.check_output(command, text=True, env={"LC_ALL": "C"})


def read_help(sonde: str, *command: str) -> Help:
    usage, *paragraphs = output(sonde, "--tabbed-help", *command, "--help").split("\n\n")
    sections = []
    for paragraph in paragraphs:
        lines = paragraph.splitlines()
        rows = [line.split("\t") for line in lines if line.startswith("\t")]
        text = "\n".join(line for line in lines if not line.startswith("\t"))
        sections.append(Section(text, {term.strip(): meaning for _, term, meaning in rows}))
    return Help(usage.split(": ", 1)[1], sections)


def read_variables(sonde: str) -> Section:
    variables = Section("Environment:")
    for row in re.findall(r"^\| (`.*) \|$", output(sonde, "run", "--help-markdown"), re.MULTILINE):
        cells = row.replace("`", "").split(" | ")
        if cells[0].startswith("-"):
            variables.entries[cells[1]] = f"As {cells[0].split(', ')[-1].split()[0]}"
        else:
            variables.entries[cells[0]] = cells[1]
    return variables


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    text = re.sub(r"[^\0-\x7f]", lambda match: rf"\[u{ord(match[0]):04X}]", text)
    text = re.sub(r",(?=\w)", r",\\:", text)  # A long list may break after a comma.
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def section_lines(section: Section) -> list[str]:
    if section.title:
        lines = [f".SH {section.title.upper()}"]
    elif section.text.startswith(" "):
        lines = [".PP", ".EX", roff(section.text), ".EE"]
    else:
        lines = [".PP", roff(section.text)]
    for term, meaning in section.entries.items():
        lines += [".TP", rf"\fB{roff(term)}\fR", roff(meaning)]
    return lines


def manual_page(name: str, purpose: str, text: Help, version: str, others: list[str]) -> str:
    lines = [f'.TH {roff(name.upper())} 1 "" "{version}" "User Commands"', ".nh", ".ad l"]
    lines += [".SH NAME", rf"{roff(name)} \- {roff(purpose[0].lower() + purpose[1:])}"]
    lines += [".SH SYNOPSIS", roff(text.usage), ".SH DESCRIPTION"]
    for section in text.sections:
        lines += section_lines(section)
    lines += [".SH SEE ALSO", ",\n".join(rf"\fB{roff(other)}\fR(1)" for other in others)]
    return "\n".join(lines) + "\n"


def choices(value: str, meaning: str, text: Help) -> list[str]:
    """What a flag's value may be: the entries of its own section, or the list in its meaning."""
    listed = re.search(r"\(([\w-]+(?:, [\w-]+)*)\)", meaning)
    if listed:
        return listed[1].split(", ")
    words = re.split(r", | or ", meaning.replace(" (the default)", ""))
    if len(words) > 1 and all(re.fullmatch(r"[\w-]+", word) for word in words):
        return words
    return list(text.entries(f"{value.capitalize()}s"))


def completion_rows(command: str, text: Help) -> list[str]:
    flags, rows = [], []
    for term, meaning in text.options().items():
        flag = FLAG.fullmatch(term)
        if not flag:
            sys.exit(f"make_manual.py: cannot read the option '{term}' of 'sonde {command}'")
        letter, name, value = flag.groups()
        flags.append(name)
        if value:
            words = shlex.quote(" ".join(choices(value, meaning, text)))
            rows += [f"['{command} {each}']={words}" for each in (letter, name) if each]
    words = shlex.quote(" ".join([*flags, *text.entries("Commands")]))
    return [f"['{command}']={words}", *rows]


def completion(helps: dict[str, Help]) -> str:
    rows = [row for command, text in helps.items() for row in completion_rows(command, text)]
    rows += [f"['{name} starts']=" for name, text in helps.items() if starts_a_program(name, text)]
    template = TEMPLATE.read_text()
    return template.replace("@WORDS@", "\n        ".join(rows))


def starts_a_program(command: str, text: Help) -> bool:
    return command != "sonde" and bool(re.search(r"COMMAND|COMPILER|MPICC", text.usage))


def main() -> None:
    sonde, share = sys.argv[1], Path(sys.argv[2])
    version = output(sonde, "--version").strip()
    overview = read_help(sonde)
    purposes = overview.entries("Commands")
    helps = {command: read_help(sonde, command) for command in purposes}
    helps["run"].sections.append(read_variables(sonde))

    names = [f"sonde-{command}" for command in purposes]
    purpose = "Show where the time of a parallel program goes"
    files = {"man/man1/sonde.1": manual_page("sonde", purpose, overview, version, names)}
    for name, (command, text) in zip(names, helps.items()):
        page = manual_page(name, purposes[command], text, version, ["sonde"])
        files[f"man/man1/{name}.1"] = page
    files["bash-completion/completions/sonde"] = completion({"sonde": overview, **helps})
    for name, content in files.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(content)


if __name__ == "__main__":
    main()
