"""Which regions are charged with time off the CPU."""

from support.processes import ROOT


def test_a_region_too_short_for_a_sample_gets_none(sonde):
    program = sonde.new_folder() / "brief"
    sonde("cc", "gcc", "-g", ROOT / "tests/programs/samples/brief.c", "-o", program)
    run = sonde.run([program], "--sample-rate", "10")
    asleep = {
        row["path"][-2]: row for row in run.rows("paths", name="[off CPU]") if row["path"][1:]
    }
    assert "brief" not in asleep and asleep["doze"]["self_s"] > 0.8
    assert run.row("functions", name="brief")["self_s"] > 0
