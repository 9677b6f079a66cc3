"""What steers the recording: MPI_Pcontrol, function groups and --sync-time."""

import pytest

from support.traffic import launch, matrix

ENABLE, START = "CBTF_ENABLE_MPI_PCONTROL", "CBTF_START_ENABLED"
DEBUG = "CBTF_DEBUG_MPI_PCONTROL"


@pytest.fixture(scope="module")
def steer(sonde, mpi):
    def run(script, *options, variables=()):
        command = launch(mpi, 1, "steered.c", arguments=[script])
        return sonde.run(command, *options, env=dict.fromkeys(variables, "1"))

    return run


def assert_messages(run, count):
    """The stretches of steered.c send 1, 2, 4, ... messages, so a total says which were seen."""
    row = run.row("functions", name="MPI_Sendrecv")
    assert (row["calls"], row["bytes_sent"], row["bytes_received"]) == (count, 4 * count, 4 * count)
    assert run.row("sizes", name="MPI_Sendrecv")["calls"] == count
    assert matrix(run, "p2p") == {(0, 0): (count, 4 * count)}


@pytest.mark.parametrize(
    ("options", "variables", "messages"),
    [
        ([], [], 1 + 2 + 4 + 8),
        ([], [START], 1 + 2 + 4 + 8),
        ([], [ENABLE], 2 + 8),
        ([], ["OPENSS_ENABLE_MPI_PCONTROL"], 2 + 8),
        (["--pcontrol", "paused"], [], 2 + 8),
        (["--pcontrol", "paused"], [START, ENABLE], 2 + 8),
        ([], [START, ENABLE], 1 + 2 + 8),
        ([], [START, DEBUG], 1 + 2 + 8),
        (["--pcontrol", "recording"], [], 1 + 2 + 8),
    ],
    ids=str,
)
def test_pausing_and_resuming(steer, options, variables, messages):
    run = steer("x1x0t1x", *options, variables=variables)
    assert_messages(run, messages)
    assert ("--pcontrol" in run.result.stderr) == (messages == 15)
    assert ("MPI_Pcontrol(0)" in run.result.stderr) == (DEBUG in variables)


def test_switches_do_not_nest_and_other_levels_do_nothing(steer):
    assert_messages(steer("00x7x1x17x0x", "--pcontrol", "recording"), 4 + 8)


def test_a_pause_stops_the_clock(steer):
    run = steer("sc1x0cs", "--pcontrol", "paused")
    before, after = map(float, run.result.stdout.split())
    assert 0 < run.row("summary")["wall_s"] <= (after - before) * 1.05 + 0.001


def test_a_message_from_a_pause_does_not_appear_when_it_completes(steer):
    run = steer("i1wx", "--pcontrol", "paused")
    assert not {"MPI_Irecv", "MPI_Isend", "MPI_Init_thread"} & set(run.calls())
    assert run.row("functions", name="MPI_Waitall")["bytes_received"] in (0, None)
    assert_messages(run, 1)


def test_level_2_resets_every_thread(steer):
    assert_messages(steer("xt2x", "--pcontrol", "recording"), 4)


def test_levels_3_and_4_save_the_data_so_far(sonde, steer):
    run = steer("x3x4x", "--pcontrol", "recording")
    assert_messages(run, 1 + 2 + 4)
    saved = [sonde.open(folder) for folder in sorted(run.directory.glob("snapshots/*"))]
    assert [snapshot.calls()["MPI_Sendrecv"] for snapshot in saved] == [1, 1 + 2]


@pytest.mark.parametrize(
    ("options", "env"),
    [(["--mpi-groups", "coll"], {}), ([], {"SCOREP_MPI_ENABLE_GROUPS": "COLL"})],
    ids=["option", "score-p"],
)
def test_groups_that_are_off_do_not_appear(sonde, mpi, options, env):
    run = sonde.run(launch(mpi, 3, "communicators.c"), *options, env=env)
    calls = run.calls()
    assert (calls["MPI_Bcast"], calls["MPI_Barrier"]) == (18, 9)
    assert not {"MPI_Send", "MPI_Sendrecv", "MPI_Comm_split", "MPI_Cart_create"} & set(calls)
    assert matrix(run, "p2p") == {}
    # Communicators are still followed, although the calls that make them are not shown.
    assert {row["comm_size"] for row in run.rows("sizes", name="MPI_Allreduce")} == {1, 2}


@pytest.fixture(scope="module")
def late(sonde, mpi):
    return sonde.run_unchanged(launch(mpi, 2, "late.c"), "--sync-time")


def test_sync_time_holds_the_wait_of_the_blocking_collective_alone(late):
    blocking = late.row("functions", name="MPI_Allreduce")["time_s"]
    assert blocking / 2 < late.row("summary")["sync_wait_s"] <= blocking


def test_sync_time_adds_no_call(late):
    assert "MPI_Barrier" not in late.calls()
    assert late.calls()["MPI_Allreduce"] == 2


def test_a_wait_is_classed_by_what_it_completed(late):
    names = ("MPI_Allreduce", "MPI_Iallreduce", "MPI_Wait")
    collective = sum(late.row("functions", name=name)["time_s"] for name in names)
    assert late.row("summary")["collective_s"] == pytest.approx(collective, rel=0.01)
