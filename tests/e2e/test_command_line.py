"""What all commands share: help, hints for a mistake, and -o."""

import shutil

import pytest

from support.processes import ROOT

pytestmark = pytest.mark.command


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(ROOT / "tests/runs/version-1", tmp_path / "run")


def test_help_before_a_command_is_that_commands(sonde):
    assert sonde("help", "report").stdout == sonde("report", "--help").stdout
    assert sonde("help").stdout == sonde("--help").stdout


@pytest.mark.parametrize(
    "command", ["run", "report", "top", "export", "diff", "cc", "score", "doctor", "add-mpi"]
)
def test_help_fits_80_columns(sonde, command):
    assert max(map(len, sonde(command, "--help").stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mpirun -n 2 ./app", "use 'sonde run mpirun ...'"),
        ("/bin/true", "use 'sonde run /bin/true ...'"),
        ("reprot", "did you mean 'report'?"),
        ("run --enable mem true", "did you mean 'memory'?"),
        ("report run --by node", "--by takes rank, thread or host, not 'node'"),
        ("report run --view xyzzy", "see 'sonde report --help'"),
        ("diff a b --format xml", "--format takes text, json, csv or html, not 'xml'"),
        ("score run --format html", "--format takes text, json or csv, not 'html'"),
        ("score a b", "score reads one run, but 'b' is a second"),
        ("export a b", "export reads one run, but 'b' is a second"),
        ("export --to mpip", "no run directory given"),
    ],
)
def test_a_mistake_gets_one_line(sonde, words, message):
    (line,) = sonde(*words.split(), status=2).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["report", "diff"])
def test_output_is_the_same_wherever_it_goes(sonde, run, tmp_path, command):
    words = [command, *[run] * (2 if command == "diff" else 1), "--format", "csv"]
    shown = sonde(*words).stdout
    assert sonde(*words, "-o", "-", cwd=tmp_path).stdout == shown
    assert not (tmp_path / "-").exists()
    (tmp_path / "old").write_text(shown * 2)
    sonde(*words, "-o", tmp_path / "old")
    assert (tmp_path / "old").read_text() == shown
    assert "No space left" in sonde(*words, "-o", "/dev/full", status=1).stderr


def test_a_failed_report_leaves_files_as_they_were(sonde, run, tmp_path):
    (tmp_path / "old").write_text("kept")
    for name in ("old", "new"):
        words = ("--view", "callers", "--function", "absent", "-o", tmp_path / name)
        assert "no function 'absent'" in sonde("report", run, *words, status=1).stderr
    assert (tmp_path / "old").read_text() == "kept"
    assert not (tmp_path / "new").exists()


def test_a_message_holds_no_control_character(sonde):
    """U+009B starts an escape sequence as ESC [ does."""
    said = sonde("report", "a\x1b[2J\x9b2Jé", status=1).stderr
    assert "a?[2J??2Jé" in said
