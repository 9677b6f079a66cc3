"""The forms of `sonde report`, on one run of LAMMPS."""

import csv

import pytest

VIEWS = ["summary", "ranks", "functions", "sites", "paths", "sizes", "matrix", "communicators"]


@pytest.fixture(scope="module")
def melt(sonde, openmpi):
    script = "/usr/share/lammps/examples/melt/in.melt"
    return sonde.run(openmpi.launch(2, "lmp", "-in", script, "-screen", "none"))


@pytest.mark.parametrize("view", VIEWS)
def test_csv_has_the_rows_of_json_and_text_is_plain(melt, view):
    rows = list(csv.DictReader(melt.text("--view", view, "--format", "csv").splitlines()))
    assert rows
    assert [list(row) for row in rows] == [list(row) for row in melt.rows(view)]
    assert "\033" not in melt.text("--view", view)


def test_times_add_up(melt):
    for rank in melt.rows("ranks"):
        parts = rank["compute_s"] + rank["mpi_s"] + rank["outside_s"]
        assert rank["wall_s"] == pytest.approx(parts)
    total = sum(rank["mpi_s"] for rank in melt.rows("ranks"))
    assert melt.row("summary")["mpi_s"] == pytest.approx(total)


def test_ranks_and_top_select_rows(melt):
    assert melt.row("functions", "--ranks", "1", name="MPI_Send")["calls"] == 1017
    assert melt.rows("functions", "--top", "2") == melt.rows("functions")[:2]
