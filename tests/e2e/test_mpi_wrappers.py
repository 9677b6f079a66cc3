"""Every function is wrapped, and a wrapper changes nothing: not for errors, nor for other tools."""

import re

import pytest

from support.processes import execute
from support.traffic import Cases, launch

TRIVIAL = re.compile(
    r"MPI_(Wtime|Wtick|T_\w+|Aint_(add|diff)|\w+_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint))"
)
# A program cannot call these a second time, or go on after them.
LIFE_CYCLE = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize", "MPI_Abort", "MPI_Pcontrol"}
SPY_ERROR = "13"


def exported(library):
    listing = execute(["nm", "--dynamic", "--defined-only", library]).stdout
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


@pytest.fixture(scope="module")
def functions(mpi):
    """The C functions that the MPI library exports, less the trivial ones."""
    libraries = execute(["ldd", launch(mpi, 1, "spied.c")[-1]]).stdout
    symbols = exported(re.search(r"=> (\S*/libmpi(ch|_abi)?\.so\S*)", libraries)[1])
    names = {name for name in symbols if re.fullmatch(r"MPI_[A-Z][a-z]\w*", name)}
    names = {name for name in names if f"P{name}" in symbols and not TRIVIAL.fullmatch(name)}
    assert len(names) > 300
    return sorted(names)


@pytest.fixture(scope="module")
def run_with_spy(sonde, mpi, build, functions):
    listing = " ".join(f"X({name})" for name in functions)
    spy = build("mpi/spy.c", "-O0", "-shared", "-fPIC", f"-DFUNCTIONS(X)={listing}", name="spy.so")
    program = launch(mpi, 1, "spied.c")[-1]

    def run(*arguments):
        # Only the rank gets the spy, after whatever sonde has preloaded.
        script = 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"'
        return sonde.run(mpi.launch(1, "sh", "-c", script, spy, program, *arguments))

    return run


def test_every_function_has_a_wrapper(sonde, functions):
    assert set(functions) - exported(sonde.library) == set()


def test_every_wrapper_counts_and_reaches_its_own_function_once(run_with_spy, functions):
    names = [name for name in functions if name not in LIFE_CYCLE]
    run = run_with_spy(*names)
    assert run.result.stdout.splitlines() == [f"{name} {SPY_ERROR} 1" for name in names]
    assert run.calls() == {
        **dict.fromkeys([*names, "MPI_Init", "MPI_Finalize"], 1),
        "MPI_Comm_rank": 2,
    }


def test_sonde_asks_mpi_nothing_once_it_knows_a_communicator(run_with_spy, mpi):
    run = run_with_spy()
    # The standard ABI's status is opaque, so each receive costs two questions about it.
    assert run.result.stdout == f"sends {300_000 if mpi.name.endswith('abi') else 100_000}\n"
    assert run.calls()["MPI_Sendrecv"] == 100_001


@pytest.fixture(scope="module")
def errors(sonde, mpi):
    # The program prints each error's class, and each call of its handler.
    return Cases(sonde.run_unchanged(launch(mpi, 1, "errors.c")), mpi, 1)


def test_a_failed_call_counts_with_no_bytes(errors):
    assert errors.run.result.stdout.count("handler call") == 12
    once = ["Irecv", "Bcast", "Allreduce", "Barrier", "Wait", "Waitall", "Comm_free", "Type_free"]
    for name, calls in {"Send": 4, **dict.fromkeys(once, 1)}.items():
        counted, sent, received = errors.traffic("refused", f"MPI_{name}")
        # conda-forge's MPICH checks few arguments, so some of these calls succeed.
        succeeded = re.search(rf"^MPI_{name}\(.*class 0$", errors.run.result.stdout, re.MULTILINE)
        assert counted == [calls], name
        assert (sent, received) == ([0], [0]) or (succeeded and "mpich5" in errors.mpi.name), name


def test_recording_goes_on_after_errors(errors):
    assert errors.traffic("afterwards", "MPI_Sendrecv") == [[1], [8], [8]]


def test_a_fatal_error_aborts_as_it_would_without_sonde(sonde, mpi):
    program = launch(mpi, 1, "errors.c")[-1]
    bare = execute(mpi.launch(1, program, "fatal"), status=None)
    run = sonde.run(mpi.launch(1, program, "fatal"), status=None)
    # MPICH's exit status is an error code that varies from run to run.
    assert bare.returncode != 0 and run.result.returncode != 0
    if mpi.family == "openmpi":
        assert run.result.returncode == bare.returncode
    assert run.row("summary")["complete"] is False
    assert run.row("ranks")["inside"] == "MPI_Send"
