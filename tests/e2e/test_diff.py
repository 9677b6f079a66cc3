"""sonde diff on two versions of a program, and on one at several sizes.

The programs sleep, so a loaded machine can only make their times longer.
"""

import csv
import io
import json
import shutil

import pytest

pytestmark = pytest.mark.command

ODD = "=<script>'\"\x1b[31m\udcff"


def diff(*runs, options="", **keywords):
    folders = [run.directory for run in runs]
    return runs[0].sonde("diff", *folders, *options.split(), **keywords)


def report(*runs, options=""):
    return json.loads(diff(*runs, options=f"--format json {options}").stdout)


def by(field, *runs, options=""):
    return {row[field]: row for row in report(*runs, options=options)["rows"]}


@pytest.fixture(scope="module")
def version(sonde, build):
    flags = ("-O0", "-fopenmp", f"-I{sonde.include}")
    return lambda *more: build("diff/work.c", *flags, *more)


@pytest.fixture(scope="module")
def old(sonde, version):
    return sonde.run([version()])


@pytest.fixture(scope="module")
def new(sonde, version):
    return sonde.run([version("-DSECOND"), ODD], "--sample-rate", "200")


@pytest.fixture(scope="module")
def dead(sonde, version):
    return sonde.run([version()], "--disable", "openmp,sampling", env={"DIE": 1}, status=None)


def test_functions_are_matched_across_a_rebuild(old, new):
    rows = by("name", old, new)
    assert next(iter(rows)) == "slowed"
    verdicts = [rows[name]["verdict"] for name in ("slowed", "added", "removed")]
    assert verdicts == ["slower", "new", "gone"]
    slowed = rows["slowed"]
    assert (slowed["calls_before"], slowed["calls_after"]) == (1, 2)
    for side, run in (("before", old), ("after", new)):
        time = run.row("functions", name="slowed")["time_s"]
        assert slowed[f"total_{side}_s"] == pytest.approx(time)
        assert slowed[f"{side}_s"] == pytest.approx(time, abs=0.05)
    assert slowed["change_s"] == pytest.approx(slowed["after_s"] - slowed["before_s"])
    assert slowed["change"] == pytest.approx(slowed["after_s"] / slowed["before_s"] - 1)
    assert by("name", new, old)["slowed"]["verdict"] == "faster"


def test_constructs_are_matched_where_one_moved_onto_the_line_of_another(old, new):
    def constructs(rows):
        return {row["name"]: row for row in rows if row["name"].startswith("omp parallel")}

    before, after = (set(constructs(run.rows("functions"))) for run in (old, new))
    assert len(before & after) == 1
    for view in ("functions", "paths"):
        rows = constructs(report(old, new, options=f"--view {view}")["rows"])
        assert set(rows) == after
        calls = [(row["calls_before"], row["calls_after"]) for _, row in sorted(rows.items())]
        assert calls == [(1, 1), (3, 3)]


def test_paths(old, new):
    (first,) = report(old, new, options="--view paths --top 1")["rows"]
    assert (first["path"], first["verdict"]) == (["main", "nap", "slowed"], "slower")


def test_a_run_equals_itself(old):
    assert {row["verdict"] for row in by("name", old, old).values()} == {"same"}
    assert diff(old, old, options="--fail-above 0").stdout.count("None") == 3


def test_few_samples_are_no_evidence(sonde, build):
    few, more = (sonde.run([build("diff/spin.c", "-O1"), time]) for time in (60, 90))
    row = by("name", few, more)["spin"]
    assert (row["verdict"], row["estimated"], row["calls_after"]) == ("same", True, None)
    assert row["noise_s"] > 0.09  # 3 * sqrt(6 + 9) samples of 10 ms, give or take some
    assert "  spin " not in diff(few, more, options="--view functions").stdout
    many = sonde.run([build("diff/spin.c", "-O1"), 600])
    assert by("name", few, many)["spin"]["verdict"] == "slower"


def test_settings_are_noted(old, new):
    rows = by("setting", old, new, options="--view settings")
    assert (rows["--sample-rate"]["before"], rows["--sample-rate"]["after"]) == ("100", "200")
    assert set(rows) == {"--sample-rate", "program", "command"}
    assert any("'--sample-rate'" in warning for warning in report(old, new)["warnings"])


def test_what_was_not_measured_is_not_gone(old, dead):
    rows = by("name", old, dead)
    for name in ("omp fork", "main"):
        assert (rows[name]["after_s"], rows[name]["verdict"]) == (None, None)


def test_fail_above(old, new):
    excess = 100 * (new.row("summary")["wall_s"] / old.row("summary")["wall_s"] - 1)
    result = diff(old, new, options=f"--fail-above {excess - 0.01}", status=1)
    assert f"{excess:.1f}% longer" in result.stderr and "slowed" in result.stdout
    diff(old, new, options=f"--fail-above {excess + 0.01}%")
    diff(new, old, options="--fail-above 0")


def test_an_incomplete_run_is_marked_and_never_passes(old, dead):
    assert "cannot pass" in diff(old, dead, options="--fail-above 1000", status=1).stderr
    for kind in ("text", "json", "html"):
        words = diff(old, dead, options=f"--format {kind}").stdout.split()
        assert "the run is incomplete" in " ".join(words)
    assert "the run is incomplete" in diff(old, dead, options="--format csv").stderr
    assert report(old, dead, options="--view runs")["rows"][1]["change"] is None


def test_names_stay_text(sonde, old, new, tmp_path):
    odd = sonde.open(shutil.copytree(new.directory, tmp_path / ODD))
    assert "=<script>'\"\x1b[31m\ufffd" in by("name", old, odd)
    table = csv.DictReader(io.StringIO(diff(old, odd, options="--format csv").stdout))
    assert "'=<script>'\"?[31m?" in [row["name"] for row in table]
    text, page = (diff(old, odd, options=f"--format {kind}").stdout for kind in ("text", "html"))
    assert "=<script>'\"?[31m?" in text and "slowed" in page
    assert not any(bad in page for bad in ("=<script>", "\x1b", "\udcff"))
    assert not any(bad in text for bad in ("\x1b", "\udcff"))


@pytest.fixture(scope="module")
def sizes(sonde, openmpi):
    program = openmpi.build("diff/scale.c", f"-I{sonde.include}")
    return [sonde.run(openmpi.launch(ranks, program)) for ranks in (3, 1, 2)]


@pytest.mark.parametrize(("options", "work"), [("", 1), ("--scaling weak", 3)])
def test_scaling(sizes, options, work):
    rows = report(*sizes, options=options)["rows"]
    assert [row["ranks"] for row in rows] == [1, 2, 3]
    speedup = work * sizes[1].row("summary")["wall_s"] / sizes[0].row("summary")["wall_s"]
    assert [rows[2]["speedup"], rows[2]["efficiency"]] == pytest.approx([speedup, speedup / 3])
    assert rows[2]["load_balance"] == pytest.approx(sizes[0].row("summary")["load_balance"])

    paths = report(*sizes, options=f"{options} --view paths")["rows"]
    worst = [row for row in paths if row["ranks"] == 3 and row["kind"] == "region"]
    assert [row["path"] for row in worst] == [["main", "growing"], ["main", "shared"]]
    alone, spread = (run.row("functions", name="growing")["time_s"] for run in sizes[1::-1])
    found = [worst[0][f"total_{side}_s"] for side in ("before", "after")]
    assert found == pytest.approx([work * alone / 3, spread / 3])
    assert "main > growing" in diff(*sizes, options=options).stdout


@pytest.mark.parametrize(
    ("count", "options", "status", "message"),
    [
        (1, "", 2, "at least two runs"),
        (1, "absent", 1, "absent"),
        (2, "--fail-above x", 2, "needs a percentage"),
        (2, "--fail-above -1", 2, "needs a percentage"),
        (2, "--view pathz", 2, "did you mean 'paths'"),
        (2, "-o absent/file", 1, "cannot write absent/file"),
        (3, "", 1, "do not differ in ranks or threads"),
    ],
)
def test_mistakes(old, count, options, status, message):
    assert message in diff(*[old] * count, options=options, status=status).stderr
