"""--consumers: plugins receive the events of a run as they happen."""

import csv
from collections import Counter, namedtuple

import pytest

from support.processes import ROOT

Event = namedtuple("Event", "type rank kind name sent received thread")


@pytest.fixture(scope="module")
def plugin(sonde, build):
    header = sonde.prefix / "include/sonde/consumer.h"
    flags = ("-shared", "-fPIC", "-I", header.parents[1], "-include", header)
    return lambda source, *more: build(source, *flags, *more, name="consumer.so")


@pytest.fixture(scope="module")
def run(sonde, openmpi, plugin):
    journal = plugin("consumers/journal.c")
    example = plugin(ROOT / "examples/consumer/slow_calls.c")
    command = openmpi.launch(2, openmpi.build("consumers/events.c"))
    return sonde.run(
        command,
        "--pcontrol",
        "recording",
        "--consumers",
        f"{journal}, {example}",
        env={"SLOW_CALL_MS": "0"},
    )


@pytest.fixture(scope="module")
def journals(run):
    """The events of each rank's first thread."""
    files = run.directory.parent.glob("journal.*")
    lists = [[Event(*row) for row in csv.reader(file.read_text().splitlines())] for file in files]
    return {int(events[-1].rank): [e for e in events if e.thread == "1"] for events in lists}


@pytest.mark.parametrize("rank", [0, 1])
def test_every_call_arrives_also_polls(run, journals, rank):
    left = Counter(e.name for e in journals[rank] if (e.type, e.kind) == ("leave", "mpi"))
    assert left["MPI_Iprobe"] == 3000 and "MPI_Barrier" not in left
    assert left == {name: calls for name, calls in run.calls(rank).items() if calls}


def test_bytes(journals):
    assert Event("leave", "0", "mpi", "MPI_Send", "12", "0", "1") in journals[0]
    assert Event("leave", "1", "mpi", "MPI_Recv", "0", "12", "1") in journals[1]


def test_calls_nest_even_after_a_jump(journals):
    stack = []
    for event in journals[0]:
        if event.type == "enter":
            stack.append(event.name)
        elif event.type in ("leave", "abandon"):
            assert stack.pop() == event.name
    assert not stack
    assert [e.name for e in journals[0] if e.type == "abandon"] == ["MPI_Comm_call_errhandler"]


def test_moments_come_in_order_and_before_destructors(journals):
    moments = [event.type for event in journals[1] if not event.name]
    assert moments == ["started", "pause", "resume", "ending", "finish"]


def test_the_example(run):
    assert "rank 1: MPI_Recv took " in run.result.stderr


def test_a_consumer_that_cannot_take_part_is_named_and_the_program_runs(sonde, plugin, build):
    causes = {
        "/absent.so": "No such file",
        "libm.so.6": "it does not define sonde_consumer",
        plugin("consumers/journal.c", "-DVERSION=99"): "needs version 99 of the interface",
        plugin(ROOT / "examples/consumer/slow_calls.c"): "SLOW_CALL_MS is not a number",
    }
    listed = ",".join(map(str, causes))
    run = sonde.run_unchanged(
        [build("wrap/transform.c", "-lfftw3")], "--consumers", listed, env={"SLOW_CALL_MS": "x"}
    )
    warnings = run.report("summary")["warnings"]
    for file, cause in causes.items():
        assert any(
            f"the consumer {file} is left out" in text and cause in text for text in warnings
        )
