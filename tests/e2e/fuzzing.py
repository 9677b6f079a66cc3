"""Runs libFuzzer on each target of tests/fuzz, for `make fuzz`. Seeds are made here, from runs.

FUZZ_SECONDS gives each target that long. Without it, each gets a fixed number of seeded trials.
"""

import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from support import fuzz_seeds
from support.processes import ROOT, execute
from support.run_files import STORED, host_records, with_compressed_shape

FUZZER = Path(os.environ.get("SONDE_TEST_BUILD", ROOT / "build")) / "fuzz/bin/fuzz"
SMALL = STORED.with_name("version-1-features")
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


def fuzz(target, seeds, folder, trials, path=None):
    """A failing input stays in `folder`, and the message names it."""
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={trials}", "-seed=1"]
    limits = ["-timeout=60", "-malloc_limit_mb=1100", "-rss_limit_mb=2048"]
    quiet = ["-close_fd_mask=2", "-print_funcs=0"]
    # Each of these would take a good part of the time.
    quick = ["-reduce_inputs=0", "-entropic=0"]
    allocator = "quarantine_size_mb=24:allocator_release_to_os_interval_ms=-1:malloc_context_size=8"
    command = [FUZZER, corpus, *length, *limits, *quiet, *quick, f"-artifact_prefix={folder}/"]
    env = {"FUZZ_TARGET": target, "FUZZ_PATH": path, "ASAN_OPTIONS": allocator}
    result = execute(command, env=env, timeout=SECONDS + 200)
    print(f"\n{target}: {result.stderr.splitlines()[-1]}")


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


@pytest.fixture(scope="module")
def runs(sonde):
    return fuzz_seeds.make_runs(sonde, many=bool(SECONDS))


def sketch(run, events):
    """See tests/fuzz/sketch.h."""
    command = [FUZZER.with_name("sketcher"), run, str(events)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout


def empty_run(folder):
    (folder / "run").mkdir()
    shutil.copy(STORED / "manifest", folder / "run")
    return folder / "run"


def small_run(folder, source=SMALL, events=0):
    """A copy of a run, as the target `entries` writes it: raw records, or events in chunks."""
    run = empty_run(folder)
    in_chunks = struct.pack("4xI", 2)
    (folder / "sketch").write_bytes(in_chunks + sketch(source, events)[len(in_chunks) :])
    execute([FUZZER, folder / "sketch"], env={"FUZZ_TARGET": "entries", "FUZZ_PATH": run})
    return run


@pytest.mark.parametrize(
    ("target", "ways", "events", "trials"),
    [
        ("entries", 1, 0, 300),
        ("views", 48, 0, 400),
        ("exports", 4, 0, 100),
        ("replay", 4, 400, 100),
        ("timelines", 2, 400, 60),
        ("documents", 2, 100, 20),
    ],
)
def test_whole_run(runs, target, ways, events, trials, tmp_path):
    """Each run is a seed for each of the target's views or exports, which its first byte picks."""
    sketches = [sketch(run, events) for run in runs.values()]
    seeds = [bytes([way]) + each[1:] for each in sketches for way in range(ways)]
    fuzz(target, seeds, tmp_path, trials, empty_run(tmp_path))


@pytest.mark.parametrize("name", ["manifest", "symbols"])
def test_small_file(name, tmp_path):
    seeds = [(run / name).read_bytes() for run in (STORED, SMALL)]
    fuzz(name, seeds, tmp_path, 200, small_run(tmp_path) / name)


def test_live_record(tmp_path):
    """It takes the place of the packed one with its id, or joins the run."""
    run = small_run(tmp_path)
    seeds = host_records(run / "host.host")
    fuzz("live", seeds, tmp_path, 200, run / "host.0000000000000001.live")


def test_host_file(tmp_path):
    """The second seed is compressed."""
    file = small_run(tmp_path) / "host.host"
    fuzz("host", [file.read_bytes(), (SMALL / "node1.host").read_bytes()], tmp_path, 200, file)


def test_trace_file(runs, tmp_path):
    file = small_run(tmp_path, runs["killed"], 400) / "host.trace"
    chunks = file.read_bytes()
    assert chunks
    fuzz(
        "trace", [chunks, with_compressed_shape(chunks), chunks[:100] + chunks], tmp_path, 200, file
    )
