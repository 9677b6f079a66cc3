"""I/O: every byte counts once, on its file, and the program notices nothing."""

import csv
import io
import os
import signal

import pytest

WRITTEN_AND_READ = ["plain", "at", "vector", "vector_at", "second", "aio", "relative"]
WRITTEN_AND_READ += ["blocks", "lines", "characters", "formatted", "backwards"]
ODD_NAME = 'odd \x1b[31m\ufffd\n,"name'
FORTIFIED = ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")


def files(run, **keywords):
    """The rows of the view by the last part of their names."""
    return {os.path.basename(row["file"]): row for row in run.rows("files", **keywords)}


def amounts(row):
    return row["bytes_written"], row["bytes_read"]


@pytest.fixture(scope="module", params=[(), FORTIFIED], ids=["plain", "fortified"])
def forms(sonde, build, request):
    options = ("--trace",) if request.param else ()
    return sonde.run_unchanged([build("io/forms.c", "-O1", *request.param)], *options)


def test_each_entry_point_counts_its_bytes_once(forms):
    found = {name: amounts(row) for name, row in files(forms).items()}
    (temporary,) = [name for name in found if name.startswith("temporary")]
    (odd,) = [name for name in found if name.startswith("odd")]
    assert found == {
        **dict.fromkeys([*WRITTEN_AND_READ, temporary], (4096, 4096)),
        "aliases": (4096, 0),
        "copy": (4096, 0),
        odd: (1, 0),
        "no file": (0, 0),
    }


def test_nothing_is_lost_or_damaged(forms):
    assert not forms.report("summary")["warnings"]
    assert not forms.report("waits")["warnings"]


def test_files_have_their_paths_and_sizes(forms):
    folder = forms.directory.parent.resolve()
    for name in [*WRITTEN_AND_READ, "aliases", "copy"]:
        row = files(forms)[name]
        assert row["file"] == str(folder / name)
        assert row["bytes_written"] == (folder / name).stat().st_size
        assert row["file_system"]
        assert str(folder).startswith(row["mount"])
        assert row["time_s"] == pytest.approx(row["data_s"] + row["metadata_s"])


def test_operations_and_patterns(forms):
    rows = files(forms)
    plain, backwards, copy = rows["plain"], rows["backwards"], rows["copy"]
    assert [plain[key] for key in ("opens", "writes", "seeks", "reads")] == [1, 1, 1, 1]
    assert (plain["operations"], plain["sizes_1k_10k"], plain["interfaces"]) == (5, 2, "posix")
    assert (copy["syncs"], copy["stats"], rows["no file"]["stats"]) == (1, 1, 1)
    # The first write skips ahead, three go back, and one read starts at 0.
    assert (backwards["sequential_share"], backwards["consecutive_share"]) == (2 / 5, 1 / 5)
    assert (backwards["sizes_100_1k"], backwards["common_bytes"]) == (4, 1024)
    assert rows["aliases"]["interfaces"] == "posix+stdio"
    assert (rows["characters"]["writes"], rows["characters"]["reads"]) == (4096, 2 * 4096 + 1)
    for name in ("characters", "formatted", "blocks"):
        assert rows[name]["consecutive_share"] == 1


def test_calls_have_their_bytes_and_paths(forms):
    row = forms.row("paths", name="fprintf", kind="io")
    assert (row["calls"], row["bytes_sent"], row["bytes_received"]) == (512, 4096, 0)
    assert row["path"] == ["main", "streams", "fprintf"]
    assert forms.row("sites", name="fprintf", kind="io")["caller"] == "streams"
    assert forms.row("functions", name="aio_read", kind="io")["bytes_received"] == 4096
    calls = forms.rows("functions", kind="io")
    summary = forms.row("summary")
    assert sum(row["bytes_sent"] for row in calls) == summary["bytes_written"] == 15 * 4096 + 1
    assert sum(row["bytes_received"] for row in calls) == summary["bytes_read"] == 13 * 4096
    assert summary["io_s"] == pytest.approx(sum(row["time_s"] for row in forms.rows("files")))
    assert summary["write_bytes_per_s"] is None  # One write went on outside its call.


@pytest.mark.command
def test_any_name_stays_text(forms):
    text = forms.text("--view", "files")
    assert "odd ?[31m??" in text
    assert "\x1b" not in text
    table = list(csv.DictReader(io.StringIO(forms.text("--view", "files", "--format", "csv"))))
    assert len(table) == len(files(forms))
    assert ODD_NAME in files(forms)


@pytest.mark.parametrize(
    ("source", "name", "caller"),
    [("streams.cpp", "stream", "main"), ("units.f90", "unit", "units")],
)
def test_languages(sonde, build, source, name, caller):
    run = sonde.run([build(f"io/{source}", "-O0")])
    assert amounts(files(run)[name]) == (4096, 4096)
    (site,) = [row for row in run.rows("sites", kind="io") if row["bytes_sent"] >= 4095]
    assert caller in site["caller"]


def test_results_cancellation_children_and_handlers(sonde, build):
    run = sonde.run_unchanged([build("io/harmless.c", "-O0", "-w")])
    assert "result == PTHREAD_CANCELED = 1" in run.result.stdout
    written = {name: row["bytes_written"] for name, row in files(run).items()}
    assert [written[name] for name in ("results", "cancelled", "parent", "child")] == [1, 0, 3, 0]


def test_shared_streams_reused_numbers_and_lookalikes(sonde, build):
    run = sonde.run_unchanged([build("io/awkward.c", "-O0", "-w")])
    assert {name: amounts(row) for name, row in files(run).items()} == {
        "words": (100_000, 100_000),
        "source": (4096, 4096),
        "sent": (4096, 0),
        "spliced": (30, 0),
        "closed": (10, 0),
        "cookie": (100, 0),
        "moved": (15, 0),
        "elsewhere": (0, 0),
        "no file": (0, 0),
    }


def test_a_name_that_comes_again_may_be_another_file(sonde, build):
    run = sonde.run([build("io/asking.c", "-O0", "-w")])
    rows = [row for row in run.rows("files") if row["file"].endswith("/data")]
    found = {row["file"].endswith("/inner/data"): row["operations"] for row in rows}
    assert found == {False: 2 + 3 + 2, True: 5 + 7}


def test_a_handler_may_jump_out_of_a_call(sonde, build):
    run = sonde.run([build("io/awkward.c", "-O0", "-w"), "jump"])
    assert amounts(files(run)["afterwards"]) == (1, 0)


@pytest.mark.parametrize("limit", [("--file-limit", "100"), ("--record-limit", "64K")])
def test_files_beyond_the_limit_are_summed_and_survive_a_kill(sonde, build, limit):
    run = sonde.run([build("io/many.c"), "20000", "kill"], *limit, status=None)
    assert run.result.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)
    rows = files(run)
    named = len(rows) - 1
    assert named == 100 if limit[0] == "--file-limit" else 0 < named < 1024
    assert rows["other"]["bytes_written"] == 10 * (20000 - named)
    assert sum(row["operations"] for row in rows.values()) == 4 * 20000
    assert any("--file-limit" in warning for warning in run.report("files")["warnings"])


def test_it_can_be_switched_off(sonde, build):
    run = sonde.run([build("io/many.c"), "1"], "--disable", "io")
    assert not run.rows("files")
    assert not run.rows("functions", kind="io")
    assert run.row("summary")["io_s"] is None


@pytest.fixture(scope="module")
def parallel(sonde, mpi):
    return sonde.run(mpi.launch(2, mpi.build("io/parallel.c")), "--pcontrol", "recording")


def test_mpi_io_counts_once_and_housekeeping_not_at_all(parallel):
    rows = files(parallel)
    found = {name: (*amounts(row), row["ranks"]) for name, row in rows.items()}
    assert found == {"shared": (4000, 800, "0-1"), "alone": (100, 0, "1"), "late": (100, 0, "1")}
    shared = rows["shared"]
    assert (shared["interfaces"], shared["collective"], shared["syncs"]) == ("mpi-io", 2, 2)
    assert (shared["bytes_written_beneath"], shared["bytes_read_beneath"]) == (4000, 800)
    assert shared["sequential_share"] == pytest.approx(4 / 6)
    beneath = [row for row in parallel.rows("paths", kind="io") if "MPI_File_write" in row["path"]]
    assert sum(row["bytes_sent"] for row in beneath) == 2000


def test_without_mpi_calls_the_files_are_still_the_programs(sonde, openmpi):
    run = sonde.run(openmpi.launch(2, openmpi.build("io/parallel.c")), "--mpi-groups", "p2p")
    rows = files(run)
    assert set(rows) == {"shared", "alone", "paused", "late"}
    assert (*amounts(rows["shared"]), rows["shared"]["interfaces"]) == (4000, 800, "posix")


def test_ranks_add_up_with_an_idle_one(parallel):
    for row in parallel.rows("files"):
        parts = parallel.rows("files", by="rank", file=row["file"])
        times = [part["time_s"] for part in parts] + [0] * (2 - len(parts))
        assert sum(part["bytes_written"] for part in parts) == row["bytes_written"]
        found = [row[key] for key in ("time_s", "time_rank_min_s", "time_rank_max_s")]
        assert found == pytest.approx([sum(times), min(times), max(times)])


def test_the_parts_of_the_time(parallel):
    summary, rows = parallel.row("summary"), files(parallel)
    assert summary["compute_io_s"] == pytest.approx(rows["alone"]["time_s"])
    assert summary["outside_io_s"] == pytest.approx(rows["late"]["time_s"])
    assert summary["mpi_io_s"] == pytest.approx(rows["shared"]["time_s"])
    assert summary["io_s"] == pytest.approx(sum(row["time_s"] for row in rows.values()))
    assert summary["io_s"] == pytest.approx(sum(row["io_s"] for row in parallel.rows("ranks")))
    assert summary["write_bytes_per_s"] > 0
    for rank in parallel.rows("ranks"):
        assert rank["wall_s"] == pytest.approx(
            rank["compute_s"] + rank["mpi_s"] + rank["outside_s"]
        )


def test_text_shows_folders_only_to_tell_files_apart(sonde, build):
    folder = sonde.new_folder().resolve()
    (folder / "a").mkdir()
    (folder / "b").mkdir()
    run = sonde.run([build("io/create.c"), "a/same", "b/same", "a/lone"], "--quiet", cwd=folder)
    names = {line.split()[0] for line in run.text("--view", "files").splitlines()}
    assert "lone" in names and "same" not in names
    assert {"/a/same", "/b/same"} <= {name[-7:] for name in names}
