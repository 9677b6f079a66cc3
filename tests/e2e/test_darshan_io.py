"""The I/O modules of a Darshan log, read by PyDarshan, against values worked out by hand."""

import json
import os
import sys

import pytest

from support.processes import execute

pytestmark = pytest.mark.command

# PyDarshan keeps state from one log to the next, so each gets a process of its own.
READER = """
import json, sys
from darshan.backend import cffi_backend as darshan
log = darshan.log_open(sys.argv[1])
names = darshan.log_get_name_records(log)
records = []
for module in {"POSIX", "MPI-IO", "STDIO"} & set(darshan.log_get_modules(log)):
    while record := darshan.log_get_record(log, module, dtype="dict"):
        counters = {**record["counters"], **record["fcounters"]}
        counters = {name.split("_", 1)[1]: value for name, value in counters.items()}
        records.append([module, names[record["id"]], record["rank"], counters])
print(json.dumps([darshan.log_get_mounts(log), records], default=lambda number: number.item()))
"""


class Log:
    def __init__(self, run):
        self.run = run
        self.path = run.directory.parent / "io.darshan"
        run.sonde("export", run.directory, "--to", "darshan", "-o", self.path)
        self.mounts, records = json.loads(execute([sys.executable, "-c", READER, self.path]).stdout)
        self.records = {(m, os.path.basename(name), rank): c for m, name, rank, c in records}
        assert len(self.records) == len(records)

    def check(self, *key, **expected):
        assert {name: self.records[key][name] for name in expected} == expected


@pytest.fixture(scope="module")
def parallel(sonde, openmpi):
    command = openmpi.launch(2, openmpi.build("io/parallel.c"))
    return Log(sonde.run(command, "--pcontrol", "recording"))


@pytest.fixture(scope="module")
def serial(sonde, build):
    return Log(sonde.run([build("io/forms.c", "-O1")]))


def test_a_file_of_all_ranks_has_one_record(parallel):
    assert set(parallel.records) == {
        ("MPI-IO", "shared", -1),
        ("POSIX", "shared", -1),
        ("STDIO", "alone", 1),
        ("STDIO", "late", 1),
    }
    key = ("MPI-IO", "shared", -1)
    parallel.check(*key, COLL_OPENS=2, INDEP_OPENS=0, VIEWS=2, SYNCS=2, HINTS=-1, RW_SWITCHES=2)
    parallel.check(*key, COLL_WRITES=2, INDEP_WRITES=2, INDEP_READS=2, COLL_READS=0, NB_WRITES=0)
    parallel.check(*key, BYTES_WRITTEN=4000, SIZE_WRITE_AGG_100_1K=4, MAX_WRITE_TIME_SIZE=1000)
    parallel.check(*key, BYTES_READ=800, SIZE_READ_AGG_100_1K=2, ACCESS3_COUNT=0)
    parallel.check(*key, ACCESS1_ACCESS=1000, ACCESS1_COUNT=4, ACCESS2_ACCESS=400, ACCESS2_COUNT=2)
    parallel.check(*key, FASTEST_RANK_BYTES=2400, SLOWEST_RANK_BYTES=2400, F_VARIANCE_RANK_BYTES=0)
    parallel.check("POSIX", "shared", -1, BYTES_WRITTEN=4000, BYTES_READ=800)
    parallel.check("POSIX", "shared", -1, MAX_BYTE_WRITTEN=3999, MAX_BYTE_READ=3399)
    parallel.check("STDIO", "alone", 1, OPENS=1, WRITES=1, READS=0, BYTES_WRITTEN=100, BYTES_READ=0)
    parallel.check("STDIO", "alone", 1, MAX_BYTE_WRITTEN=99, F_READ_START_TIMESTAMP=0)


def test_times_are_those_of_the_report(parallel):
    shared = parallel.records["MPI-IO", "shared", -1]
    rows = [row for row in parallel.run.rows("files", by="rank") if row["file"].endswith("shared")]
    (least, fastest), (most, slowest) = sorted((row["time_s"], row["rank"]) for row in rows)
    assert (shared["FASTEST_RANK"], shared["SLOWEST_RANK"]) == (fastest, slowest)
    found = [shared[f"F_{which}_RANK_TIME"] for which in ("FASTEST", "SLOWEST", "VARIANCE")]
    assert found == pytest.approx([least, most, ((most - least) / 2) ** 2], rel=1e-4)
    assert shared["F_META_TIME"] == pytest.approx(sum(row["metadata_s"] for row in rows))
    data = shared["F_READ_TIME"] + shared["F_WRITE_TIME"]
    assert data == pytest.approx(sum(row["data_s"] for row in rows))
    for record, steps in (
        (shared, ("OPEN_START", "WRITE_START", "READ_START", "CLOSE_END")),
        (parallel.records["STDIO", "alone", 1], ("OPEN_END", "WRITE_END", "CLOSE_END")),
    ):
        stamps = [record[f"F_{step}_TIMESTAMP"] for step in steps]
        assert stamps == sorted(set(stamps)) and stamps[0] > 0 and stamps[-1] < 240


def test_posix_counters_without_mpi(serial):
    key = ("POSIX", "plain", 0)
    serial.check(*key, OPENS=1, READS=1, WRITES=1, SEEKS=1, STATS=0, RW_SWITCHES=1)
    serial.check(*key, SIZE_READ_1K_10K=1, SIZE_WRITE_1K_10K=1, MAX_BYTE_READ=4095)
    serial.check(*key, ACCESS1_ACCESS=4096, ACCESS1_COUNT=2, FILE_NOT_ALIGNED=0)
    serial.check(*key, MMAPS=-1, MODE=-1, MEM_ALIGNMENT=-1, STRIDE1_STRIDE=-1, STRIDE4_COUNT=-1)
    serial.check("POSIX", "copy", 0, FSYNCS=1, FDSYNCS=0, STATS=1)
    serial.check("POSIX", "backwards", 0, WRITES=4, SEQ_WRITES=1, CONSEC_WRITES=0, CONSEC_READS=1)
    serial.check("STDIO", "formatted", 0, WRITES=512, BYTES_WRITTEN=4096, BYTES_READ=4096)
    serial.check("POSIX", 'odd ?[31m??,"name', 0, BYTES_WRITTEN=1)
    assert sum(record["BYTES_WRITTEN"] for record in serial.records.values()) == 15 * 4096 + 1
    row = serial.run.row("files", file=str(serial.path.parent.resolve() / "plain"))
    assert serial.mounts == [[row["mount"], row["file_system"]]]


def test_files_beyond_the_limit_keep_the_totals(sonde, build):
    log = Log(sonde.run([build("io/many.c"), "5"], "--file-limit", "2"))
    assert len(log.records) == 3
    log.check("POSIX", "<OTHER>", 0, BYTES_WRITTEN=30)


def test_the_job_summary(parallel):
    folder = parallel.path.parent
    # The summary spends most of its time on drawing at 300 dpi, which is not what is tested.
    script = """
import matplotlib.figure, runpy
matplotlib.figure.Figure.savefig = lambda *arguments, **keywords: None
runpy.run_module("darshan", run_name="__main__")
"""
    execute([sys.executable, "-c", script, "summary", parallel.path], cwd=folder)
    page = (folder / "io_report.html").read_text()
    assert all(f"Per-Module Statistics: {name}" in page for name in ("POSIX", "MPI-IO", "STDIO"))
    assert (page.count("<td>3.91 KiB</td>") >= 2, "<td>200 Bytes</td>" in page) == (True, True)
