"""perf events, PAPI, sampling on overflow and MPI_T. Page faults stand in for hardware events."""

import os
import re
from pathlib import Path

import pytest

from support.processes import execute
from support.programs import line_of

SLACK = 900  # Faults of loading, of stacks and of sonde itself, in one process.
HAS_HARDWARE = any(
    (unit / "events" / name).exists()
    for unit in Path("/sys/bus/event_source/devices").glob("*")
    for name in ("cpu-cycles", "cpu_cycles")
)
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def value(run, name, **fields):
    return run.row("counters", name=name, **fields)["value"]


def warnings(run, word):
    return [warning for warning in run.report("counters")["warnings"] if word in warning]


@pytest.fixture(scope="module")
def papi_units():
    """The units that PAPI finds on this machine."""
    listing = execute(["papi_component_avail"]).stdout
    found = re.search(r"PMUs supported: (perf,.*|.* perf,.*)", listing)
    if not found:
        pytest.skip("absent hardware: PAPI does not know this processor")
    return found[1].split(", ")


@pytest.fixture(scope="module")
def faults(build):
    return build("hardware/faults.c")


@pytest.fixture(scope="module")
def counted(sonde, faults):
    names = "page-faults,task-clock,perf:minor-faults:u,perf::PAGE-FAULTS,cycles,PAPI_TOT_INS"
    return sonde.run_unchanged([faults, "fork"], "--counters", names)


@pytest.mark.parametrize("name", ["page-faults", "minor-faults:u", "perf::PAGE-FAULTS"])
def test_faults_of_each_thread(counted, name, request):
    if "::" in name:
        request.getfixturevalue("papi_units")
    assert 11000 <= value(counted, name) < 11000 + 2 * SLACK
    main, worker = (value(counted, name, by="thread", thread=i) for i in range(2))
    assert 8000 <= main < 8000 + SLACK
    assert 3000 <= worker < 3000 + SLACK
    assert not counted.row("counters", name=name)["estimated"]


def test_a_clock_gives_seconds_and_goes_to_the_sampled_path(counted):
    row = counted.row("counters", name="task-clock")
    assert row["unit"] == "s"
    assert 0.09 < row["value"] < 2 * counted.row("summary")["wall_s"]
    assert counted.row("counter-paths", name="task-clock", function="spin")["inclusive"] > 0.05


@pytest.mark.skipif(HAS_HARDWARE, reason="this machine has hardware counters")
@pytest.mark.parametrize("name", ["cycles", "PAPI_TOT_INS"])
def test_absent_hardware_gives_one_warning_and_null(counted, name):
    assert value(counted, name) is None
    (warning,) = warnings(counted, name)
    assert "no hardware counters" in warning or "PAPI" in warning.split(name)[1]
    assert counted.result.stderr.count(f"{name} is not measured") == 1


@pytest.mark.skipif(not HAS_HARDWARE, reason="absent hardware: this machine has no counters")
def test_hardware_events(counted):
    assert value(counted, "cycles") > 10**7  # 0.1 s at 100 MHz.
    assert value(counted, "PAPI_TOT_INS") > 3 * 100000  # One round of the spinning loop.


def test_without_privileges(sonde, faults, tmp_path):
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    options = ["-o", tmp_path / "run", "--counters", "page-faults,context-switches"]
    execute([*drop, sonde.path, "run", *options, faults])
    run = sonde.open(tmp_path / "run")
    row = run.row("counters", name="page-faults")
    assert 11000 <= row["value"] < 11000 + 2 * SLACK
    assert row["object"] == ("user code" if PARANOIA >= 2 else None)
    assert (value(run, "context-switches") is None) == (PARANOIA >= 2)
    assert len(warnings(run, "perf_event_paranoid")) == (PARANOIA >= 2)


def test_papi_derives_an_event_and_scorep_names_it(sonde, faults, papi_units, tmp_path):
    definitions = tmp_path / "events"
    definitions.write_text(
        "".join(f"CPU,{unit}\n" for unit in papi_units)
        + "EVENT,THRICE,DERIVED_POSTFIX,N0|2|*|N1|+|,perf::PAGE-FAULTS,perf::MINOR-FAULTS\n"
    )
    variables = {
        "PAPI_USER_EVENTS_FILE": definitions,
        "SCOREP_METRIC_PAPI": "THRICE",
        "SCOREP_METRIC_PERF": "faults",
    }
    run = sonde.run([faults], env=variables)
    assert value(run, "THRICE", source="papi") == pytest.approx(3 * value(run, "faults"), abs=100)
    assert value(run, "faults") >= 11000


@pytest.mark.usefixtures("papi_units")
def test_a_program_with_its_own_papi(sonde, build):
    program = build("hardware/own_papi.c", "-lpapi")
    run = sonde.run_unchanged([program], "--counters", "perf::PAGE-FAULTS")
    assert run.result.stdout == "initialised before: 0\nthousands of faults: 2\n"
    assert value(run, "perf::PAGE-FAULTS") >= 5000


def test_a_program_that_takes_over_the_descriptors(sonde, build):
    options = ("--counters", "task-clock", "--sample-counter", "page-faults@100")
    run = sonde.run_unchanged([build("hardware/closer.c")], *options)
    assert run.result.stdout == "0 bytes were read, and 0 descriptors closed\n"
    row = run.row("counters", name="page-faults")
    assert 4000 <= row["value"] < 4000 + 2 * SLACK
    assert row["estimated"]
    assert len(warnings(run, "closed the descriptors")) == 1
    assert 3000 <= run.row("overflows", name="touch")["self"] <= 4100


@pytest.fixture(scope="module")
def sampled(sonde, faults):
    return sonde.run_unchanged([faults], "--sample-counter", "page-faults@100")


def test_overflows_by_function(sampled):
    touch = sampled.rows("overflows")[0]
    assert (touch["name"], touch["event"]) == ("touch", "page-faults")
    assert touch["self"] == pytest.approx(11000, abs=500)
    assert 20 <= touch["samples"] <= 115  # Overflows in quick succession are merged.
    heavy = sampled.row("overflows", name="heavy")
    assert heavy["self"] <= 100
    assert heavy["inclusive"] == pytest.approx(6000, abs=400)


def test_overflows_by_path_and_line(sampled):
    for caller, pages in (("heavy", 6000), ("light", 2000)):
        row = sampled.row("overflow-paths", path=["main", caller, "touch"])
        assert row["self"] == pytest.approx(pages, abs=400)
    worker = sampled.row("overflows", by="thread", thread=1, name="touch")
    assert worker["self"] == pytest.approx(3000, abs=400)
    assert sampled.rows("overflow-lines")[0]["line"] == line_of("hardware/pages.h", "the fault")


@pytest.mark.usefixtures("papi_units")
def test_speedshops_variables_sample_an_event_of_papi(sonde, faults):
    variables = {"CBTF_HWCTIME_EVENT": "perf::PAGE-FAULTS", "CBTF_HWCTIME_THRESHOLD": "200"}
    run = sonde.run([faults], env=variables)
    assert run.row("overflows", name="touch")["self"] == pytest.approx(11000, abs=900)


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--counters", "page-fault", "did you mean 'page-faults'"),
        ("--counters", "mpit:mtl_psm2_rx_user_bytes", "unknown counter"),
        ("--sample-counter", "page-faults@0", "'0' is not a period"),
        ("--sample-counter", "page-faults@1e6", "'1e6' is not a period"),
        ("--sample-counter", "cpu_time", "neither a perf event nor one of PAPI's"),
    ],
)
def test_bad_names_are_refused_before_the_run(sonde, option, text, message):
    run = sonde.run(["echo", "ran"], option, text, status=2)
    assert message in run.result.stderr
    assert not run.result.stdout


@pytest.mark.usefixtures("papi_units")
def test_a_misspelt_preset(sonde):
    run = sonde.run(["true"], "--counters", "PAPI_TOT_CYCL", status=2)
    assert "did you mean 'PAPI_TOT_CYC'" in run.result.stderr


@pytest.fixture(scope="module")
def queues(sonde, mpi):
    command = mpi.launch(2, mpi.build("hardware/queues.c"))
    options = ("--counters", "mpit,page-faults", "--counter-interval", "1")
    return sonde.run_unchanged(command, *options, env={"OMPI_MCA_pml": "ob1"})


def test_faults_are_charged_to_the_call(queues):
    path = ["main", "receive_into_fresh_pages", "MPI_Sendrecv"]
    rows = queues.rows("counter-paths", by="rank", name="page-faults", path=path)
    assert [2000 <= row["value"] < 2200 for row in rows] == [True, True]


def test_queue_lengths(queues, mpi):
    for name, longest in (
        ("pml_ob1_unexpected_msgq_length", 25),
        ("pml_ob1_posted_recvq_length", 7),
    ):
        found = value(queues, name, by="rank", rank=1)
        if mpi.family == "openmpi":
            assert found == longest
        else:
            assert found is None
            assert len(warnings(queues, f"{name} is not measured: the program's MPI")) == 1


def test_another_pml_is_left_alone(sonde, openmpi):
    variables = {
        "OMPI_MCA_pml": "ucx",
        "OMPI_MCA_pml_ucx_tls": "any",
        "OMPI_MCA_pml_ucx_devices": "any",
    }
    command = openmpi.launch(2, openmpi.build("hardware/queues.c"))
    run = sonde.run(command, "--counters", "pml_ob1_unexpected_msgq_length", env=variables)
    assert value(run, "pml_ob1_unexpected_msgq_length") is None
    assert len(warnings(run, "does not use its pml ob1")) == 1
