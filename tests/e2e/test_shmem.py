"""OpenSHMEM under Open MPI's oshrun, alone and beside MPI."""

import re

import pytest

from support import programs
from support.processes import execute

# Debian's build crashes at exit with its memory hooks, and declines UCX's shared memory by default.
OSHRUN = ["oshrun", "--mca", "memory", "^patcher", "--mca", "opal_common_ucx_tls", "any"]
OSHRUN += ["--mca", "opal_common_ucx_devices", "any"]

# For one PE: calls, bytes sent, bytes received.
ACCESSES = {
    "shmem_double_put": (5, 4000, 0),
    "shmem_putmem_nbi": (1, 24, 0),
    "shmem_iput32": (1, 12, 0),
    "shmem_longdouble_p": (1, 16, 0),
    "shmem_long_p": (1, 8, 0),
    "shmem_ctx_int_put": (1, 4, 0),
    "shmem_longdouble_g": (1, 0, 16),
    "shmem_double_g": (1, 0, 8),
    "shmem_get128": (1, 0, 64),
    "shmem_long_atomic_add": (1, 8, 0),
    "shmem_long_atomic_fetch_inc": (1, 8, 8),
    "shmem_long_atomic_compare_swap": (1, 16, 8),
    "shmem_long_atomic_fetch": (1, 0, 8),
}
ONCE = "init finalize malloc calloc free ctx_create ctx_destroy fence set_lock clear_lock"
OTHERS = {
    **{f"shmem_{name}": (1, 0, 0) for name in [*ONCE.split(), "long_wait_until", "long_test"]},
    "shmem_quiet": (2, 0, 0),
    "shmem_barrier_all": (4, 0, 0),
    "shmem_long_sum_to_all": (1, 16, 16),
    "shmem_fcollect64": (1, 8, 24),
    "shmem_alltoall64": (1, 48, 48),
}


def launch(pes, source, *arguments):
    program = programs.build(f"shmem/{source}", "-O1", compilers={"c": ["oshcc"]})
    return [*OSHRUN, "-n", pes, program, *arguments]


def matrix(run):
    return {
        (r["kind"], r["from"], r["to"]): (r["messages"], r["bytes"]) for r in run.rows("matrix")
    }


def assert_times_add_up(run):
    assert min(run.row("summary")[part] for part in ("rma_s", "collective_s")) > 0
    for rank in run.rows("ranks"):
        assert rank["state"] == "finished"
        assert min(rank["mpi_s"], rank["outside_s"]) > 0
        parts = rank["compute_s"] + rank["mpi_s"] + rank["outside_s"]
        assert rank["wall_s"] == pytest.approx(parts, abs=1e-5)


@pytest.fixture(scope="module")
def traffic(sonde):
    run = sonde.run(launch(3, "traffic.c"), "--trace", "--enable", "memory")
    assert sorted(run.result.stdout.splitlines()) == [f"PE {pe} is done" for pe in range(3)]
    return run


@pytest.mark.parametrize(("pe", "broadcast"), [(0, (1, 0, 40)), (1, None), (2, (1, 40, 0))])
def test_calls_and_bytes_without_the_librarys_own(traffic, pe, broadcast):
    rows = traffic.rows("functions", by="rank", rank=pe, kind="shmem")
    found = {row["name"]: (row["calls"], row["bytes_sent"], row["bytes_received"]) for row in rows}
    assert found.pop("shmem_broadcast32", None) == broadcast
    assert found == {**ACCESSES, **OTHERS}


def test_the_matrix_follows_the_data(traffic):
    assert matrix(traffic) == {
        **{("shmem", pe, (pe + 1) % 3): (13, 4096) for pe in range(3)},
        **{("shmem", (pe + 1) % 3, pe): (6, 112) for pe in range(3)},
    }


def test_its_time_is_communication(traffic):
    assert_times_add_up(traffic)
    assert 0 < traffic.row("summary")["parallel_efficiency"] < 1
    assert "Costliest OpenSHMEM calls" in traffic.result.stderr
    assert not traffic.report("summary")["warnings"]


def test_active_sets_are_communicators(traffic):
    sizes = {row["name"]: row["size"] for row in traffic.rows("communicators")}
    assert sizes == {"all PEs": 3, "PEs 0-2 by 2": 2}


def test_the_symmetric_heap(traffic):
    for name, allocated, leaked in (("shmem_malloc", 3 * 1024, 0), ("shmem_calloc", 900, 900)):
        row = traffic.row("memory", name=name)
        assert (row["bytes_allocated"], row["bytes_leaked"]) == (allocated, leaked)


def test_otf2_has_accesses_and_collectives(sonde, traffic, tmp_path):
    sonde("export", traffic.directory, "--to", "otf2", "-o", tmp_path / "otf2")
    printed = execute(["otf2-print", "-Werror", tmp_path / "otf2/traces.otf2"]).stdout
    events = re.findall(r"^(\w+) +\d+ +\d+", printed, re.MULTILINE)
    expected = {
        "RMA_PUT": 3 * 10,
        "RMA_GET": 3 * 3,
        "RMA_ATOMIC": 3 * 4,
        "RMA_OP_COMPLETE_BLOCKING": 3 * 16,
        "RMA_OP_COMPLETE_NON_BLOCKING": 3,
        "RMA_COLLECTIVE_BEGIN": 3 * 7 + 2,
        "RMA_COLLECTIVE_END": 3 * 7 + 2,
        "MPI_COLLECTIVE_END": 0,
    }
    defined = execute(["otf2-print", "-G", tmp_path / "otf2/traces.otf2"]).stdout
    assert "RMA_WIN" in defined and "CREATE_DESTROY_EVENTS" not in defined
    assert {name: events.count(name) for name in expected} == expected


@pytest.mark.parametrize("order", ["mpi-first", "shmem-first", "implicit"])
def test_beside_mpi(sonde, order):
    run = sonde.run(launch(2, "mixed.c", order))
    assert matrix(run) == {
        (kind, pe, 1 - pe): (1, 4) for kind in ("p2p", "shmem") for pe in range(2)
    }
    assert_times_add_up(run)
    assert not run.report("summary")["warnings"]
    assert "MPI, OpenSHMEM" in run.text("--view", "ranks")


def test_turned_off_it_still_tells_the_span(sonde):
    run = sonde.run(launch(2, "mixed.c", "shmem-first"), "--disable", "shmem")
    assert {kind for kind, _, _ in matrix(run)} == {"p2p"}
    assert [rank["state"] for rank in run.rows("ranks")] == ["finished"] * 2
    assert "OpenSHMEM" not in run.result.stderr


def test_a_program_without_openshmem_sees_none(sonde, build):
    library = build("shmem/namesake.c", "-DLIBRARY", "-shared", "-fPIC", name="libnamesake.so")
    run = sonde.run_unchanged([build("shmem/namesake.c", "-D_GNU_SOURCE", library)])
    assert run.result.stdout == "6 0 0\n"
    assert not run.rows("functions", kind="shmem")
    assert "shmem" not in execute(["ldd", sonde.library]).stdout
