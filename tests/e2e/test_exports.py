"""The mpiP report and the Darshan log of one small program, against values worked out by hand."""

import json
import re
import statistics
import sys

import pytest

from support.processes import execute
from support.programs import line_of

pytestmark = pytest.mark.command

SOURCE = "exports/sizes.c"
SENT = 2_640_404  # 7 + 8 + 256 + 257 + 1024 + 1025 + 8192 + 8193 + 262144 + 262145 + 2^21 + 1
BINS = ("0_256", "256_1K", "1K_8K", "8K_256K", "256K_1M", "1M_PLUS")

# PyDarshan misreads every APMPI log after the first in a process, so each gets its own.
READER = """
import json, sys
from darshan.backend import cffi_backend as darshan
log = darshan.log_open(sys.argv[1])
job = [darshan.log_get_job(log)["nprocs"], darshan.log_get_exe(log)]
kinds = ("HEADER", "PERF", "PERF")
records = [darshan.log_get_apmpi_record(log, "APMPI", kind, dtype="dict") for kind in kinds]
print(json.dumps(job + records, default=lambda number: number.item()))
"""


@pytest.fixture(scope="module")
def run(sonde, mpi):
    command = mpi.launch(2, mpi.build(SOURCE))
    return sonde.run(command, "--sync-time", env={"MPIP": "-y,-p -m 1025"})


def sections(text):
    """The rows of each section, split into words, by title."""
    _, *parts = re.split(r"-{75}\n@--- (.*?) -*\n-{75}\n", text)
    rows = [[line.split() for line in part.splitlines()[1:] if line] for part in parts[1::2]]
    return dict(zip(parts[::2], rows, strict=True))


def mpip(run, options):
    return run.sonde("export", run.directory, "--to=mpip", "-o-", f"--mpip={options}").stdout


def section(report, start):
    (rows,) = [rows for title, rows in sections(report).items() if title.startswith(start)]
    return rows


def test_mpip_bytes(run):
    report = mpip(run, "-e")

    def totals(title):
        return {row[0]: (int(row[2]), float(row[3])) for row in section(report, title)}

    assert totals("Aggregate Sent") == {
        "Send": (12, SENT),
        "Sendrecv": (2, 400),
        "Alltoall": (2, 300),
        "Bcast": (2, 80),
    }
    assert totals("Aggregate I/O") == {"File_write_at": (2, 1000)}
    assert totals("Aggregate RMA") == {"Put": (2, 48)}
    sends = [row[2:] for row in section(report, "Callsite Message Sent") if row[0] == "Send"]
    values = ["12", "1048577.0000", "220033.6667", "7.0000", "2640404.0000"]
    assert sends == [["0", *values], ["*", *values]]


def test_mpip_sites(run):
    (send,) = [row for row in section(mpip(run, ""), "Callsites") if row[-1] == "Send"]
    assert send[1:5] == ["0", "sizes.c", str(line_of(SOURCE, "the send")), "point_to_point"]
    assert ["1", "main"] in [[row[1], row[4]] for row in section(mpip(run, "-k2"), "Callsites")]
    flat = mpip(run, "-k 0")
    assert "Callsites:" not in flat and "COV" not in flat
    assert [row[5] for row in section(flat, "Aggregate Time") if row[0] == "Win_fence"] == ["4"]


def test_mpip_histograms_and_threshold(run):
    report = mpip(run, "-p -y -m 1025")
    ends = {int(row[-1]) for row in section(report, "Aggregate Point") if row[0] == "Send"}
    assert ends == {7, 15, 511, 2047, 16383, 524287, 2097151}
    cells = {row[0]: " ".join(row[2:]) for row in section(report, "Aggregate Collective")}
    assert (cells["Bcast"], cells["Alltoall"]) == ("0 - 7 32 - 63", "0 - 7 128 - 255")
    assert ">= 1025 bytes : 7 of 18 operations" in report


def test_mpip_concise(run):
    report = mpip(run, "-c")
    assert next(iter(sections(report))) == "Task Time Statistics (seconds)"
    rows = {row[0]: row[2:6] for row in section(report, "Callsite Message Sent")}
    assert rows["Sendrecv"] == ["2", "200", "200", "200"]


def test_mpip_files_are_left_by_the_run(run):
    snapshot, final = sorted(run.directory.parent.glob("*.mpiP"))
    assert re.fullmatch(r"sizes\.2\.\d+\.1\.mpiP", snapshot.name)
    assert final.name == snapshot.name.replace(".1.mpiP", ".2.mpiP")
    assert "Task Time Statistics" in snapshot.read_text()
    assert "Alltoall" in snapshot.read_text() and "Barrier" not in snapshot.read_text()
    assert final.read_text() == mpip(run, "-y,-p -m 1025")
    assert run.result.stdout == ""


@pytest.fixture(scope="module")
def apmpi(run):
    path = run.directory.parent / "sizes.darshan"
    run.sonde("export", run.directory, "--to", "darshan", "-o", path)
    processes, command, *records = json.loads(execute([sys.executable, "-c", READER, path]).stdout)
    assert processes == 2 and command.endswith("sizes")
    return records


@pytest.mark.parametrize(
    ("rank", "name", "expected"),
    [
        (0, "SEND", [12, SENT, 3, 2, 2, 2, 2, 1]),
        (1, "SEND", [0] * 8),
        (1, "IRECV", [12, SENT, 3, 2, 2, 2, 2, 1]),
        (0, "SENDRECV", [1, 400, 0, 1, 0, 0, 0, 0]),
        (1, "BCAST", [1, 40, 1, 0, 0, 0, 0, 0]),
        (1, "ALLTOALL", [1, 300, 0, 1, 0, 0, 0, 0]),
        (0, "PUT", [1, 24, 1, 0, 0, 0, 0, 0]),
        (1, "WAIT", [12]),
        (0, "BARRIER", [1]),
        (0, "WIN_FENCE", [2]),
    ],
)
def test_darshan_counters(apmpi, rank, name, expected):
    suffixes = ["CALL_COUNT", "TOTAL_BYTES", *(f"MSG_SIZE_AGG_{edge}" for edge in BINS)]
    counters = apmpi[1 + rank]["all_counters"]
    assert [counters[f"MPI_{name}_{suffix}"] for suffix in suffixes[: len(expected)]] == expected


def test_darshan_times(run, apmpi):
    header, *ranks = apmpi
    counters = [rank["all_counters"] for rank in ranks]
    assert header["sync_flag"] == 1
    assert ranks[0]["node_name"].startswith(run.row("ranks", rank=0)["host"])
    for field, total in (("mpitime", "COMM_TIME"), ("mpisynctime", "COMM_SYNC_TIME")):
        variance = statistics.pvariance([float(rank[f"MPI_TOTAL_{total}"]) for rank in counters])
        assert header[f"variance_total_{field}"] == pytest.approx(variance, rel=1e-6, abs=0)

    send = run.row("functions", name="MPI_Send")
    times = [counters[0][f"MPI_SEND_{which}_TIME"] for which in ("TOTAL", "MIN", "MAX")]
    assert times == pytest.approx([send["time_s"], send["min_s"], send["max_s"]], abs=1e-8)
    wait, transfer = (counters[1][f"MPI_BCAST_TOTAL_{which}"] for which in ("SYNC_TIME", "TIME"))
    bcast = run.row("functions", by="rank", rank=1, name="MPI_Bcast")
    assert wait > 0 and wait + transfer == pytest.approx(bcast["time_s"], abs=1e-8)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--to mpipp -o x", 2, "the formats are mpip, darshan"),
        ("--to mpip", 2, "-o PATH is missing"),
        ("--to mpip -o x --mpip=-kx", 2, "option -k needs a depth"),
        ("--to darshan -o absent/x", 1, "cannot write absent/x"),
    ],
)
def test_a_failed_export_leaves_nothing(run, tmp_path, words, status, message):
    result = run.sonde("export", run.directory, *words.split(), status=status, cwd=tmp_path)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_failed_export_keeps_the_old_file(sonde, tmp_path):
    run = sonde.run(["/bin/true"])
    old = tmp_path / "old"
    old.write_text("kept")
    sonde("export", run.directory, "--to", "mpip", "-o", old, status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_only_a_run_that_died_is_marked(run):
    reports = list(run.directory.parent.glob("*.mpiP"))
    assert reports and not any("Incomplete" in report.read_text() for report in reports)


def test_mpip_counts_the_call_that_a_rank_died_in_as_mpi_time(sonde, mpi):
    run = sonde.run(mpi.launch(1, mpi.build("endings.c"), "inside"), status=None)
    report = mpip(run, "-c")
    assert "@ Incomplete run" in report
    (total,) = [row for row in section(report, "Task Time") if row[0] == "Aggregate"]
    assert float(total[2]) == pytest.approx(run.row("ranks")["mpi_s"], abs=2e-6)
    assert "Recv" not in report


def test_a_plain_preload_leaves_one_mpip_report(sonde, mpi, tmp_path):
    env = {"LD_PRELOAD": sonde.library, "SONDE_OUTPUT": tmp_path / "run", "MPIP": ""}
    execute(mpi.launch(2, mpi.build("endings.c")), env=env, cwd=tmp_path)
    (report,) = tmp_path.glob("endings.2.*.mpiP")
    totals = section(report.read_text(), "Aggregate Time")
    assert [row[5] for row in totals if row[0] == "Barrier"] == ["200"]


def test_mpip_options_from_inside_the_launcher(sonde, mpi, tmp_path):
    command = mpi.launch(2, sonde.path, "run", mpi.build(SOURCE))
    (tmp_path / "out").mkdir()
    execute(command, env={"MPIP": "-f out -x /a/b -z -v -n -l -t 99.9"}, cwd=tmp_path)
    concise, verbose = sorted((tmp_path / "out").iterdir())  # the snapshot's; -z drops the last
    assert re.fullmatch(r"b\.2\.\d+\.1\.mpiP", concise.name)
    assert "Task Time Statistics" in concise.read_text()
    report = verbose.read_text()
    assert f"/{SOURCE}" in report and ": Collective\n" in report
    ranks = [row[2] for row in section(report, "Callsite Time")]
    assert ranks.count("*") > 2 and ranks.count("0") <= 1 and ranks.count("1") <= 1
