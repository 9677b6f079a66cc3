"""Runs the programs of tests/programs/mpi, and picks the calls of one case out of a run."""

import pytest

from support import mpis

# A tail call would take a case's function off the stack, and folding would give it another's name.
FLAGS = ("-fno-optimize-sibling-calls", "-fno-ipa-icf")


def launch(mpi, ranks, source, *flags, arguments=()):
    return mpi.launch(ranks, mpi.build(f"mpi/{source}", *FLAGS, *flags), *arguments)


def under(is_able):
    """Marks a test to run only under the MPIs that have what it needs."""
    able = [pytest.param(mpi, id=mpi.name) for mpi in mpis.under_test() if is_able(mpi)]
    return pytest.mark.parametrize("mpi", able)


class Cases:
    """A run of a program made of cases. Large-count calls are looked up by their plain names."""

    def __init__(self, run, mpi, ranks, large=False):
        self.run, self.mpi, self.ranks, self.large = run, mpi, ranks, large

    def of(self, case, name, field):
        """By rank, the sum of a field over the calls of `name` from within `case`."""
        if self.large and self.mpi.declares(f"{name}_c"):
            name += "_c"
        totals = [0] * self.ranks
        for row in self.run.rows("paths", by="rank", name=name):
            if case in row["path"]:
                totals[row["rank"]] += row[field] or 0
        return totals

    def traffic(self, case, name):
        """The calls, the bytes sent and the bytes received, each by rank."""
        return [self.of(case, name, field) for field in ("calls", "bytes_sent", "bytes_received")]


def cases_fixture(source, ranks):
    """A fixture that runs `source` under each MPI, and with large counts where it has them."""
    forms = [pytest.param((mpi, False), id=mpi.name) for mpi in mpis.under_test()]
    large = [mpi for mpi in mpis.under_test() if mpi.standard >= 4]
    forms += [pytest.param((mpi, True), id=f"{mpi.name}-large") for mpi in large]

    @pytest.fixture(scope="module", params=forms)
    def cases(sonde, request):
        mpi, is_large = request.param
        command = launch(mpi, ranks, source, *(["-DLARGE"] if is_large else []))
        return Cases(sonde.run_unchanged(command), mpi, ranks, is_large)

    return cases


def matrix(run, kind):
    """Messages and bytes by (from, to)."""
    rows = run.rows("matrix", kind=kind)
    return {(row["from"], row["to"]): (row["messages"], row["bytes"]) for row in rows}
