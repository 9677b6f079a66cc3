"""Fixtures of the end-to-end tests. docs/testing.md shows how to use them.

All last for a module or longer, so that a module's fixture can run a program once for many tests:

    @pytest.fixture(scope="module")
    def ring(sonde, mpi):
        return sonde.run_unchanged(mpi.launch(2, mpi.build("ring.c")))

    def test_sends(ring):
        assert ring.row("functions", name="MPI_Send")["calls"] == 20
"""

import os

import pytest

pytest.register_assert_rewrite("support")

from support import mpis, programs  # noqa: E402
from support.processes import ROOT  # noqa: E402
from support.runs import Sonde  # noqa: E402


@pytest.fixture(scope="session")
def sonde(tmp_path_factory):
    """The install at SONDE_TEST_PREFIX, by default the one that `make test` makes."""
    prefix = os.environ.get("SONDE_TEST_PREFIX", ROOT / "build/prefix")
    installed = Sonde(prefix, tmp_path_factory.mktemp("runs"))
    if not installed.path.exists():
        pytest.fail(f"{installed.path} is missing: run `make test`, or set SONDE_TEST_PREFIX")
    return installed


@pytest.fixture(scope="module", params=mpis.under_test(), ids=lambda mpi: mpi.name)
def mpi(request):
    """Each MPI under test in turn."""
    return request.param


@pytest.fixture(scope="session")
def openmpi():
    """The system's Open MPI: for its packaged programs, and for tests that any one MPI serves."""
    return mpis.KNOWN["openmpi"]


@pytest.fixture(scope="session")
def mpich():
    """The system's MPICH."""
    return mpis.KNOWN["mpich"]


@pytest.fixture(scope="session")
def build():
    """Compiles a program that does not use MPI."""
    return programs.build
