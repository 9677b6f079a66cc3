"""--wrap: the time of a call that never returns."""

import platform

import pytest


@pytest.mark.skipif(platform.machine() != "x86_64", reason="--wrap needs x86-64")
def test_samples_give_the_time_of_a_call_that_was_left(sonde, build):
    library = build("wrap/library.cpp", "-shared", "-fPIC", name="libwrapped.so")
    run = sonde.run([build("wrap/leaves.cpp", library)], "--wrap", "libwrapped*:lib_call_back")
    row = run.row("functions", name="lib_call_back", kind="library")
    assert (row["calls"], row["estimated"]) == (1, True)
    assert row["time_s"] > 0.1  # It spins for 0.2 s of CPU time.
