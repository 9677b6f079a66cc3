"""The exports to Perfetto and OTF2, and the alignment of clocks that really differ."""

import resource
import tarfile
from collections import Counter

import otf2
import pytest

from support import traffic
from support.hosts import hosts  # noqa: F401
from support.processes import ROOT, TIME_LIMIT_S, execute
from support.programs import line_of
from support.timelines import Otf2, export

pytestmark = pytest.mark.command

GRID = "timeline/grid.c"
SCORE_P_TRACE = ROOT.parent / "shared/formats/data/ping-pong-otf2.tar.gz"
ROUNDS = 20


@pytest.fixture(scope="module")
def grid(sonde, mpi):
    return sonde.run(mpi.launch(3, mpi.build(GRID)), "--trace")


@pytest.fixture(scope="module")
def drawn(grid):
    return export(grid, "perfetto")


@pytest.fixture(scope="module")
def archive(grid):
    return export(grid, "otf2")


def test_perfetto_has_every_call_with_its_path_and_line(drawn):
    sends = drawn.named("MPI_Send")
    assert Counter(send.rank for send in sends) == {0: ROUNDS, 1: ROUNDS, 2: ROUNDS}
    assert {(send.path, send.line, send.category) for send in sends} == {
        (("main", "shift", "MPI_Send"), line_of(GRID, "the send"), "measured")
    }
    assert {piece.category for piece in drawn.named("shift")} == {"inferred"}
    assert sum(run.arguments["calls"] for run in drawn.named("polling with MPI_Iprobe")) == 150
    assert drawn.warnings == ""


def test_perfetto_has_an_arrow_for_each_message(drawn):
    assert sorted((a.sender, a.receiver, a.tag, a.size) for a in drawn.arrows) == [
        (rank, (rank + 1) % 3, tag, 400) for rank in range(3) for tag in range(ROUNDS)
    ]
    assert {arrow.sent for arrow in drawn.arrows} == {s.start for s in drawn.named("MPI_Send")}
    assert {arrow.arrived for arrow in drawn.arrows} == {s.end for s in drawn.named("MPI_Wait")}


def test_the_timeline_agrees_with_the_profile(grid, drawn):
    traced = sum(piece.end - piece.start for piece in drawn.named("MPI_Wait")) * 1e-9
    assert traced == pytest.approx(grid.row("functions", name="MPI_Wait")["time_s"], 0.01, 1e-5)


def test_both_formats_have_the_same_counters(drawn, archive):
    readings = [
        (event.metric.metric_class.members[0].name, event.time, event.values[0])
        for event in archive.of("Metric")
    ]
    assert {rank for rank, _ in drawn.counters} == {0, 1, 2}
    assert sorted(readings) == sorted(
        (name, *point) for (_, name), points in drawn.counters.items() for point in points
    )


def test_otf2_defines_the_system_the_communicators_and_the_grid(grid, archive):
    defined = archive.definitions
    assert [group.name for group in defined.location_groups] == [f"MPI Rank {r}" for r in range(3)]
    assert {g.system_tree_parent.name for g in defined.location_groups} == {
        row["host"] for row in grid.rows("ranks")
    }
    (topology,) = defined.cart_topologies
    assert topology.communicator.name == "line ?"
    assert topology.communicator.parent.name == "MPI_COMM_WORLD"
    assert [(d.size, d.cart_periodicity) for d in topology.dimensions] == [
        (3, otf2.CartPeriodicity.TRUE)
    ]
    (shift,) = [region for region in defined.regions if region.name == "shift"]
    assert shift.source_file.endswith("grid.c")
    assert shift.begin_line_number <= line_of(GRID, "the send") <= shift.end_line_number


def test_otf2_counts_bytes_as_score_p_does(archive):
    def collectives(rank):
        ends = archive.of("MpiCollectiveEnd", rank)
        return [(end.collective_op, end.size_sent, end.size_received) for end in ends]

    operation = otf2.CollectiveOp
    rest = [(operation.ALLREDUCE, 60, 60), (operation.BARRIER, 0, 0)]
    assert collectives(0) == [(operation.BCAST, 0, 40), *rest]
    assert collectives(1) == [(operation.BCAST, 120, 40), *rest]
    assert [(r.sender, r.msg_tag, r.msg_length) for r in archive.of("MpiIrecv", 0)] == [
        (2, tag, 400) for tag in range(ROUNDS)
    ]


def test_a_window_cuts_calls_and_keeps_whole_messages(grid, drawn):
    waits = sorted((wait.start, wait.end) for wait in drawn.named("MPI_Wait") if wait.rank == 0)
    start, end = sum(waits[4]) // 2, sum(waits[14]) // 2
    options = ("--window", f"{start / 1e9:.9f}:{end / 1e9:.9f}", "--ranks", "0,2")
    cut = export(grid, "perfetto", *options)

    def calls(slices):
        return sorted(
            (s.rank, s.thread, s.path, max(s.start, start), min(s.end, end))
            for s in slices
            if s.category == "measured" and s.rank != 1 and s.end >= start and s.start <= end
        )

    assert calls(cut.slices) == calls(drawn.slices)
    assert all(start <= s.start <= s.end <= end and s.rank != 1 for s in cut.slices)
    sends = sorted((s.start, s.end) for s in drawn.named("MPI_Send") if s.rank == 2)
    rounds = [tag for tag in range(5, 14) if start <= sends[tag][0] and sends[tag][1] <= end]
    assert rounds and cut.arrows == [a for a in drawn.arrows if a.sender == 2 and a.tag in rounds]
    archive = export(grid, "otf2", *options)
    assert all(start <= event.time <= end for _, event in archive.events)
    assert len(archive.of("MpiIrecvRequest")) == len(archive.of("MpiIrecv")) == len(rounds)


def test_a_killed_run_is_well_formed(sonde, openmpi):
    run = sonde.run(openmpi.launch(2, openmpi.build(GRID), "die"), "--trace", status=None)
    drawn = export(run, "perfetto")
    assert len(drawn.arrows) == 2 * ROUNDS
    assert "the run is incomplete" in drawn.warnings
    assert len(export(run, "otf2").of("MpiSend")) == 2 * ROUNDS


@pytest.mark.parametrize(
    ("source", "ranks"), [("point_to_point.c", 2), ("collectives.c", 3), ("communicators.c", 3)]
)
def test_every_kind_of_message_is_matched(sonde, mpi, source, ranks):
    run = sonde.run(traffic.launch(mpi, ranks, source), "--trace")
    archive = export(run, "otf2")
    assert "trace" not in archive.warnings and "export" not in archive.warnings
    sends = archive.of("MpiSend") + archive.of("MpiIsend")
    rows = run.rows("matrix", kind="p2p")
    assert len(sends) == sum(row["messages"] for row in rows)
    assert sum(send.msg_length for send in sends) == sum(row["bytes"] for row in rows)
    assert len(archive.of("MpiCollectiveBegin")) == len(archive.of("MpiCollectiveEnd"))


def test_a_spawned_world_is_matched(sonde, openmpi):
    command = traffic.launch(openmpi, 1, "spawn.c")
    run = sonde.run(command, "--trace", env={"OMPI_MCA_btl": "self,tcp"})
    assert [(a.sender, a.receiver, a.size) for a in export(run, "perfetto").arrows] == [(0, 1, 20)]


def test_one_sided_records(sonde, openmpi):
    archive = export(sonde.run(traffic.launch(openmpi, 2, "one_sided.c"), "--trace"), "otf2")
    assert [put.bytes for put in archive.of("RmaPut")] == [4, 36, 20]
    assert [get.bytes for get in archive.of("RmaGet")] == [8, 24]
    started = [e for kind in ("RmaPut", "RmaGet", "RmaAtomic") for e in archive.of(kind)]
    assert len(started) == 13
    assert sorted(e.matching_id for e in started) == sorted(
        e.matching_id for e in archive.of("RmaOpCompleteNonBlocking")
    )
    target = started[0].win.comm.group.members[started[0].remote]
    assert target.group.name == "MPI Rank 1"
    kinds = ("RmaWinCreate", "RmaCollectiveEnd", "RmaGroupSync", "RmaRequestLock", "RmaReleaseLock")
    assert [len(archive.of(kind, 0)) for kind in kinds] == [1, 4, 2, 2, 2]
    assert archive.warnings == ""


def test_threads_that_complete_each_others_requests(sonde, mpi):
    run = sonde.run(traffic.launch(mpi, 1, "threads.c"), "--trace")
    archive = export(run, "otf2")
    assert archive.warnings == ""
    assert len(archive.of("MpiIrecv")) == run.calls()["MPI_Irecv"]
    joined = {event.sequence_count for event in archive.of("ThreadWait")}
    assert len(joined) == 8
    for kind in ("ThreadCreate", "ThreadBegin", "ThreadEnd"):
        assert joined <= {event.sequence_count for event in archive.of(kind)}


def test_teams(sonde, openmpi):
    program = openmpi.build("openmp/hybrid.c", "-fopenmp")
    run = sonde.run(openmpi.launch(2, program), "--trace")
    archive = export(run, "otf2")
    kinds = ("ThreadFork", "ThreadTeamBegin", "ThreadTeamEnd", "ThreadJoin")
    assert [len(archive.of(kind, 1)) for kind in kinds] == [5, 10, 10, 5]
    for location, event in archive.events:
        if isinstance(event, otf2.events.ThreadTeamBegin):
            assert location in event.thread_team.group.members
    reductions = export(run, "perfetto").named("MPI_Allreduce")
    assert len(reductions) == 8 and "thread 0" not in {piece.thread for piece in reductions}


@pytest.mark.skipif(not SCORE_P_TRACE.exists(), reason="Score-P's trace is not in ../shared")
def test_otf2_looks_like_score_p(archive, tmp_path):
    with tarfile.open(SCORE_P_TRACE) as packed:
        packed.extractall(tmp_path)
    theirs = Otf2(tmp_path / "ping-pong-otf2")

    def regions(timeline):
        described = timeline.definitions.regions
        return {r.name: (r.region_role, r.paradigm, r.source_file) for r in described}

    def shape(timeline):
        defined = timeline.definitions
        main = [event for place, event in timeline.events if place is defined.locations[0]]
        send = main.index(timeline.of("MpiSend", 0)[0])
        return (
            [(node.class_name, node.parent is None) for node in defined.system_tree_nodes],
            (defined.locations[0].name, defined.locations[0].group.name),
            [type(event) for event in (main[0], *main[send - 1 : send + 2], main[-1])],
            {comm.name: comm.group.group_type for comm in defined.comms}["MPI_COMM_WORLD"],
        )

    ours, known = regions(archive), regions(theirs)
    common = [name for name in ours if name in known]
    assert len(common) > 10
    assert [ours[name] for name in common] == [known[name] for name in common]
    assert shape(archive) == shape(theirs)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--to", "perfetto", "--window", "2"), 2, "takes START:END in seconds"),
        (("--to", "perfetto", "--window", "2:1"), 2, "does not end after it starts"),
        (("--to", "mpip", "--ranks", "1"), 2, "--ranks needs --to perfetto or --to otf2"),
        (("--to", "otf2", "--window", "9000:"), 1, "begins after the trace ends"),
        (("--to", "otf2", "--ranks", "7"), 1, "the run has ranks 0 to 2"),
    ],
)
def test_a_bad_selection_is_refused(sonde, grid, tmp_path, options, status, message):
    result = sonde("export", grid.directory, *options, "-o", tmp_path / "out", status=status)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_run_without_a_trace_is_refused(sonde, openmpi, tmp_path):
    run = sonde.run(openmpi.launch(2, openmpi.build(GRID)))
    result = sonde("export", run.directory, "--to", "otf2", "-o", tmp_path / "out", status=1)
    assert "sonde run --trace" in result.stderr


@pytest.fixture(scope="module")
def long_run(sonde, openmpi):
    """Its timeline is larger than the 4 MiB that libotf2 holds back."""
    return sonde.run(openmpi.launch(1, openmpi.build("timeline/busy.c")), "--trace")


@pytest.mark.parametrize("to", ["perfetto", "otf2"])
@pytest.mark.parametrize("is_long", [False, True])
def test_a_failed_write_leaves_nothing(sonde, grid, long_run, is_long, tmp_path, to):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    run = long_run if is_long else grid
    words = ("export", run.directory, "--to", to, "-o", tmp_path / "out")
    env = {"ASAN_OPTIONS": "detect_leaks=0"} if to == "otf2" else {}  # libotf2 leaks on failure.
    assert "cannot write" in sonde(*words, status=1, env=env, preexec_fn=limit_files).stderr
    assert not list(tmp_path.iterdir())


def test_hosts_with_different_clocks_are_aligned(sonde, openmpi, hosts, build):  # noqa: F811
    """The second host's clocks are hours ahead, and gain half a millisecond in ten rounds."""
    skewed = (
        f'[ "$(hostname)" = {hosts.names[0]} ] && exec "$@"; '
        "exec unshare --time --monotonic 5000 --fork "
        "env ASAN_OPTIONS=verify_asan_link_order=0 "
        'SKEW_SECONDS=7200 SKEW_PPM=5000 LD_PRELOAD="$0" "$@"'
    )
    directory = sonde.new_folder() / "run.sonde"
    measured = (sonde.path, "run", "-o", directory, "--trace", "--clock", "monotonic", "--quiet")
    library = build("timeline/skew.c", "-shared", "-fPIC")
    execute(
        hosts.launch(openmpi, 2, "sh", "-c", skewed, library, *measured, "--", openmpi.build(GRID))
    )
    run = sonde.open(directory)
    assert [row["host"] for row in run.rows("ranks")] == list(hosts.names)

    drawn = export(run, "perfetto")
    assert len(drawn.arrows) == 2 * ROUNDS
    assert drawn.warnings == ""  # One straight line explains it all: nothing had to be moved.
    first, second = drawn.named("MPI_Barrier")
    assert max(first.start, second.start) <= min(first.end, second.end)
    assert max(piece.end for piece in drawn.slices) < TIME_LIMIT_S * 1e9
