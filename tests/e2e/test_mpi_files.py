"""MPI-IO: a write sends, and a read receives, what was really transferred."""

import pytest

from support.traffic import cases_fixture

cases = cases_fixture("files.c", ranks=2)

# The first moves 1 int, the second 2, and so on.
FORMS = ["{}", "{}_all", "{}_at", "{}_at_all", "{}_shared", "{}_ordered"]
FORMS += ["i{}", "i{}_all", "i{}_at", "i{}_at_all", "i{}_shared"]
FORMS += ["{}_all_begin", "{}_at_all_begin", "{}_ordered_begin"]
ONCE, NONE = [1, 1], [0, 0]


@pytest.mark.parametrize("form", FORMS)
def test_bytes(cases, form):
    size = [4 * (FORMS.index(form) + 1)] * 2
    assert cases.traffic("writes", "MPI_File_" + form.format("write")) == [ONCE, size, NONE]
    assert cases.traffic("reads", "MPI_File_" + form.format("read")) == [ONCE, NONE, size]


def test_the_end_of_a_split_collective_has_no_bytes(cases):
    assert cases.traffic("writes", "MPI_File_write_all_end") == [ONCE, NONE, NONE]
    assert cases.traffic("reads", "MPI_File_read_all_end") == [ONCE, NONE, NONE]


def test_a_write_of_bytes(cases):
    assert cases.traffic("last_kilobyte", "MPI_File_write_at") == [ONCE, [1000, 1000], NONE]


def test_a_read_stops_at_the_end_of_the_file(cases):
    assert cases.traffic("past_the_end", "MPI_File_read_at") == [ONCE, NONE, [100, 100]]


def test_calls_that_the_library_makes_for_itself_are_not_the_programs(cases):
    others = {name for name in cases.run.calls() if not name.startswith("MPI_File_")}
    assert others == {"MPI_Init", "MPI_Comm_rank", "MPI_Wait", "MPI_Barrier", "MPI_Finalize"}
