"""Runs libFuzzer on each target of tests/fuzz, for `make fuzz`. Seeds are made here, from runs.

FUZZ_SECONDS gives each target that long. Without it, each gets a fixed number of seeded trials.
"""

import os
import shutil
from pathlib import Path

import pytest

from support.faults import Counts
from support.processes import ROOT, execute
from support.run_files import STORED, host_records, take_events

FUZZER = Path(os.environ.get("SONDE_TEST_BUILD", ROOT / "build")) / "fuzz/bin/fuzz"
SECONDS = int(os.environ.get("FUZZ_SECONDS") or 0)
TEXTS = {
    "filter": [
        "SCOREP_FILE_NAMES_BEGIN\n EXCLUDE */a?.[ch] # x\nSCOREP_FILE_NAMES_END\n"
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE a\\ b MANGLED _Z* SCOREP_REGION_NAMES_END\n"
    ],
    "selection": ["main\nsolve 1 3:5 9:\nstep :4, 7\n"],
    "options": ["12M", "mpi,~io;all", "libm.so*:sin*,a:b", "cycles@1000", "true", "-k 2 -o"],
    "mpip": ["-k 3 -t 1.5,-f /tmp -cv -m 4096 -x a.out"],
    "ranks": ["0-3,8,4294967295"],
    "ucx": [
        "#  lane[0]:  2:sysv/memory.0 md[2] -> md[2]/sysv/sysdev[255] am am_bw#0\n"
        "#  tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)\n",
        "| tagged message by ucp_tag_send*(multi) from host memory |\n"
        "| 0..92 | eager short | sysv/memory |\n| 8K..inf | (?) rendezvous zero-copy | cma |\n",
    ],
    "expression": ["\x77\x08\x06\x31\x22", "\x73\x00\x72\x00\x1b\x28\x01\x00\x96\x12"],
}


def fuzz(target, seeds, folder, trials, file=None):
    """A failing input stays in `folder`, and the message names it."""
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={trials}", "-seed=1"]
    limits = ["-timeout=60", "-malloc_limit_mb=1100", "-rss_limit_mb=2048"]
    quiet = ["-close_fd_mask=2", "-print_funcs=0"]
    command = [FUZZER, corpus, *length, *limits, *quiet, f"-artifact_prefix={folder}/"]
    env = {"FUZZ_TARGET": target, "FUZZ_FILE": file, "DEBUGINFOD_URLS": None}
    result = execute(command, env=env, timeout=SECONDS + 200)
    print(f"\n{target}: {result.stderr.splitlines()[-1]}")


@pytest.fixture(scope="module")
def fresh(sonde, mpich, build):
    """Runs that have most types of entry between them. The first has two ranks."""
    more = ["--enable", "memory,fpe", "--counters", "rusage"]
    return [
        sonde.run(mpich.launch(2, mpich.build("io/parallel.c")), *more).directory,
        sonde.run(mpich.launch(2, mpich.build("openmp/hybrid.c", "-fopenmp"))).directory,
        sonde.run([build("annotations/macros.c", *annotation_flags(sonde))]).directory,
    ]


def annotation_flags(sonde):
    return [f"-I{sonde.prefix}/include", "-DSCOREP_USER_ENABLE"]


def copy_of(run, folder):
    return Path(shutil.copytree(run, folder / "run"))


@pytest.mark.parametrize("target", TEXTS)
def test_text(target, tmp_path):
    seeds = [text.encode("latin-1") for text in TEXTS[target]]
    fuzz(target, [*seeds, TEXTS[target][0].encode("utf-16")], tmp_path, 1000)


def test_unwind_tables(sonde, tmp_path):
    seeds = []
    for binary in (sonde.library, sonde.prefix / "lib/sonde/sonde-keeper"):
        sections = ["-j", ".eh_frame_hdr", "-j", ".eh_frame"]
        execute(["objcopy", "-O", "binary", *sections, binary, tmp_path / "tables"])
        seeds.append((tmp_path / "tables").read_bytes()[:16384])
    fuzz("unwind", seeds, tmp_path, 1000)


@pytest.mark.parametrize("name", ["manifest", "symbols"])
def test_small_file(fresh, name, tmp_path):
    seeds = [(run / name).read_bytes() for run in (STORED, fresh[0])]
    fuzz(name, seeds, tmp_path, 50, copy_of(fresh[0], tmp_path) / name)


@pytest.fixture(scope="module")
def traced(sonde, mpich):
    """A short run whose first rank's events have been moved from its record into a chunk."""
    counts = Counts(sonde.new_folder()).path
    run = sonde.run(mpich.launch(2, mpich.build("faults/counted.c"), counts, 3), "--trace")
    (host,) = run.directory.glob("*.host")
    record, chunk = take_events(next(host_records(host)))
    host.with_suffix(".0000000000000001.live").write_bytes(record)
    return run.directory, host.with_suffix(".trace").name, chunk


def test_events(traced, tmp_path):
    run, name, chunk = traced
    fuzz("events", [chunk], tmp_path, 100, copy_of(run, tmp_path) / name)


def test_trace_file(traced, tmp_path):
    """One trial of the target `events` gives the chunk its checksums."""
    run, name, chunk = traced
    file = copy_of(run, tmp_path) / name
    (tmp_path / "chunk").write_bytes(chunk)
    execute([FUZZER, tmp_path / "chunk"], env={"FUZZ_TARGET": "events", "FUZZ_FILE": file})
    fuzz("trace", [file.read_bytes() * 2], tmp_path, 50, file)


def test_host_file(fresh, tmp_path):
    (file,) = copy_of(fresh[0], tmp_path).glob("*.host")
    fuzz("host", [file.read_bytes()], tmp_path, 100, file)


def test_record(fresh, tmp_path):
    """A live record takes the place of the packed one with its id, or joins the run."""
    seeds = [record for run in fresh for record in host_records(next(run.glob("*.host")))]
    # Reading the symbols of the system's libraries would take most of each trial.
    seeds = [record.replace(b"/lib/", b"/nil/") for record in seeds]
    fuzz("record", seeds, tmp_path, 100, copy_of(fresh[0], tmp_path) / "host.0000000000000001.live")
