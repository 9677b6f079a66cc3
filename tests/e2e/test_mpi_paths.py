"""Whole call paths, in a program without frame pointers."""

import pytest

from support.programs import line_of
from support.traffic import launch

DEPTH_LIMIT = 256


@pytest.fixture(scope="module")
def run(sonde, mpi):
    return sonde.run_unchanged(launch(mpi, 1, "paths.c", "-fomit-frame-pointer"))


def from_main(path):
    return tuple(path[path.index("main") :])


@pytest.fixture(scope="module")
def barriers(run):
    rows = run.rows("paths", name="MPI_Barrier")
    return {from_main(row["path"]): row["calls"] for row in rows if "main" in row["path"]}


def test_two_callers_with_one_stack_depth_stay_apart(barriers):
    assert barriers["main", "left", "leaf", "MPI_Barrier"] == 30
    assert barriers["main", "right", "leaf", "MPI_Barrier"] == 10


def test_callers_above_a_frame_that_alloca_sizes_stay_apart(barriers):
    assert barriers["main", "narrow", "elastic", "leaf", "MPI_Barrier"] == 30
    assert barriers["main", "wide", "elastic", "leaf", "MPI_Barrier"] == 15


def test_a_deep_path_is_whole(barriers):
    assert barriers[("main", "deep", *["descend"] * 200, "leaf", "MPI_Barrier")] == 30


def test_a_path_past_the_limit_keeps_its_inner_frames_and_is_marked(run):
    (row,) = [row for row in run.rows("paths", name="MPI_Barrier") if "main" not in row["path"]]
    mark, *recursion, leaf, _ = row["path"]
    assert (row["calls"], mark, set(recursion), leaf) == (30, "[cut]", {"descend"}, "leaf")
    assert DEPTH_LIMIT - 4 <= len(recursion) < DEPTH_LIMIT


def test_one_site_sums_all_its_paths(run):
    site = run.row("sites", name="MPI_Barrier")
    assert (site["caller"], site["calls"]) == ("leaf", 30 + 10 + 30 + 15 + 30 + 30)
    assert site["file"].endswith("paths.c")
    assert site["line"] == line_of("mpi/paths.c", "the leaf's call")


def test_an_inlined_caller_appears(run):
    assert from_main(run.row("paths", name="MPI_Bcast")["path"]) == ("main", "inlined", "MPI_Bcast")
    assert run.row("sites", name="MPI_Bcast")["line"] == line_of("mpi/paths.c", "the inlined call")


def test_a_path_leads_through_the_c_library(run):
    path = from_main(run.row("paths", name="MPI_Allreduce")["path"])
    assert path[-2:] == ("compare", "MPI_Allreduce")
    assert any("qsort" in name for name in path)


@pytest.mark.parametrize("outer", ["MPI_Comm_free", "MPI_Finalize"])
def test_a_call_from_an_attribute_callback_lies_below_the_outer_call(run, outer):
    (row,) = [row for row in run.rows("paths", name="MPI_Scan") if outer in row["path"]]
    assert (row["calls"], row["bytes_sent"]) == (1, 12)
    assert row["path"][-2:] == ["forget", "MPI_Scan"]
    assert row["path"].count(outer) == 1


def test_no_frame_of_sonde_appears(run):
    names = {name for row in run.rows("paths") for name in row["path"]}
    assert "main" in names
    assert not [name for name in names if "sonde" in name]
