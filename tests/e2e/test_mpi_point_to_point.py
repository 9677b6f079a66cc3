"""Sends, receives and their requests. Rank 0 sends to rank 1."""

import pytest

from support.traffic import cases_fixture, matrix

cases = cases_fixture("point_to_point.c", ranks=2)


def sends(calls, size):
    return [[calls, 0], [size, 0], [0, 0]]


def receives(calls, size):
    return [[0, calls], [0, 0], [0, size]]


def both(calls, sent=(0, 0), received=(0, 0)):
    return [[calls, calls], list(sent), list(received)]


EXPECTED = {
    "blocking": {
        "Send": sends(1, 4),
        "Ssend": sends(1, 8),
        "Bsend": sends(1, 12),
        "Rsend": sends(1, 16),
        "Irecv": receives(4, 40),
        "Waitall": receives(1, 0),
    },
    "immediate": {
        "Isend": sends(1, 4),
        "Issend": sends(1, 8),
        "Ibsend": sends(1, 12),
        "Irsend": sends(1, 16),
        "Waitall": both(1),
    },
    "persistent_modes": {"Ssend_init": sends(1, 0), "Startall": sends(1, 40)},
    "persistent": {
        "Send_init": sends(1, 0),
        "Recv_init": receives(1, 0),
        "Start": both(2, (40, 0), (0, 40)),
        "Wait": both(2),
    },
    "short_message": {"Send": sends(1, 1000), "Recv": receives(1, 1000)},
    "derived_types": {"Send": sends(2, 32 + 24), "Irecv": receives(2, 32 + 24)},
    "part_of_an_element": {"Recv": receives(1, 24)},
    "over_two_gigabytes": {"Bcast": both(1, sent=(3_145_728_000, 3_145_728_000))},
    "any_source": {"Irecv": receives(1, 28), "Wait": receives(1, 0)},
    "nobody": {"Send": both(1), "Recv": both(1), "Isend": both(1), "Irecv": both(1)},
    "exchanges": {
        "Sendrecv": both(1, (4, 8), (8, 4)),
        "Sendrecv_replace": both(1, (12, 12), (12, 12)),
        "Isendrecv": both(1, (20, 20), (20, 20)),
        "Isendrecv_replace": both(1, (24, 24), (24, 24)),
    },
    "matched": {
        "Mprobe": receives(1, 0),
        "Probe": receives(1, 0),
        "Mrecv": receives(1, 44),
        "Imrecv": receives(1, 48),
    },
    "cancelled": {"Irecv": both(1), "Cancel": both(1)},
    "tiny_sends": {"Isend": sends(100, 400), "Irecv": receives(100, 400), "Waitall": both(1)},
    # 1 to 16 ints, completed by each Wait and Test call with and without a status.
    "completions": {"Irecv": receives(16, 4 * 136), "Waitsome": receives(2, 0)},
    "nothing_active": {"Waitany": both(1), "Waitsome": both(1), "Waitall": both(1)},
    "peeked": {"Irecv": receives(1, 52)},
    "freed": {"Isend": sends(1, 56), "Recv": receives(1, 56)},
    "polls": {"Iprobe": both(50_000)},
    "few_polls": {"Test": both(1000)},
    "quick_polls": {"Test": both(50000)},
}


@pytest.mark.parametrize("case", EXPECTED)
def test_calls_and_bytes(cases, case):
    expected = {f"MPI_{name}": traffic for name, traffic in EXPECTED[case].items()}
    if cases.mpi.standard < 4:
        expected = {name: value for name, value in expected.items() if "Isendrecv" not in name}
    assert {name: cases.traffic(case, name) for name in expected} == expected


def test_partitions_count_when_their_request_starts(cases):
    rounds = 2 if cases.mpi.declares("MPI_Psend_init") else 0
    size = rounds * 4 * 5 * 4
    assert cases.traffic("partitioned", "MPI_Start") == both(rounds, (size, 0), (0, size))
    assert cases.traffic("partitioned", "MPI_Pready") == sends(4 * rounds, 0)


def test_matrix_holds_every_message_once(cases):
    # Messages and bytes, in the order of the program's cases.
    forth = [(4, 40), (4, 40), (4, 40), (2, 40), (1, 1000), (2, 56), (1, 24), (1, 28), (2, 16)]
    forth += [(2, 92), (100, 400), (16, 544), (1, 52), (1, 56)]
    back = [(2, 20)]
    if cases.mpi.standard >= 4:
        forth.append((2, 44))
        back.append((2, 44))
    if cases.mpi.declares("MPI_Psend_init"):
        forth.append((2, 160))
    forth, back = (tuple(map(sum, zip(*messages))) for messages in (forth, back))
    assert matrix(cases.run, "p2p") == {(0, 1): forth, (1, 0): back}


def test_polls_are_estimated_only_past_the_first_thousand(cases):
    def estimated(case):
        return [row["estimated"] for row in cases.run.rows("sites", caller=case)]

    assert estimated("quick_polls") == [True]
    assert estimated("few_polls") == [False]


def test_times_are_consistent(cases):
    rows = cases.run.rows("functions", by="rank", estimated=False)
    assert rows
    for row in rows:
        assert 0 <= row["min_s"] <= row["max_s"] <= row["time_s"] * 1.001
        assert row["time_s"] <= row["max_s"] * row["calls"] * 1.001
