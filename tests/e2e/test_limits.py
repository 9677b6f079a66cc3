"""Input beyond a stated limit is refused in a few seconds of CPU time and 512 MiB of addresses."""

import os
import shutil
import struct

import pytest

from support.processes import execute
from support.run_files import STORED, host_file, host_records

SIZE_AT, STATE_AT = 16, 40  # In a record's header.
RUNNING = 1
NODE, THREAD, REGION, CALLS = 6, 7, 5, 128


def capped(sonde, *arguments, **keywords):
    # Each thread of the analysis takes addresses for its stack and its heap, so there is just one.
    core = min(os.sched_getaffinity(0))
    limits = ["taskset", "-c", core, "prlimit", f"--as={512 << 20}", "--cpu=10"]
    return execute([*limits, sonde.path, *arguments], **keywords)


@pytest.fixture
def run(tmp_path):
    """A run without records."""
    (tmp_path / "manifest").write_text("sonde-run 1\ncommand program\n")
    return tmp_path


def record(entries=b"", size=None):
    """A real header, and then `entries`."""
    real = next(host_records(STORED / "node1.host"))
    header = bytearray(real[: struct.unpack_from("I", real, 12)[0]])
    struct.pack_into("Q", header, SIZE_AT, size or len(header) + len(entries))
    return bytes(header) + entries


def zeros(size):
    """A zstd frame of blocks that each repeat one byte 128 Ki times."""
    block = 128 << 10
    heads = [block << 3 | 2] * (size // block - 1) + [block << 3 | 3]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(struct.pack("I", head) for head in heads)


@pytest.mark.parametrize(
    ("size", "cause"), [(8 << 30, "size is impossible"), (1 << 30, "truncated")]
)
def test_a_live_record_that_claims_gigabytes(sonde, run, size, cause):
    (run / "host.0000000000000001.live").write_bytes(record(size=size))
    assert cause in capped(sonde, "report", run, status=1).stderr


@pytest.mark.parametrize(
    ("claimed", "cause"),
    [(4096, "cannot be decompressed"), (1 << 30, "no room"), (8 << 30, "no room")],
)
def test_a_decompression_bomb(sonde, run, claimed, cause):
    (run / "a.host").write_bytes(host_file(zeros(8 << 30), claimed))
    assert cause in capped(sonde, "report", run, status=1).stderr


def chain(depth):
    """One call below `depth` frames."""
    frames = (struct.pack("2H3IQ", NODE, 3, id_, id_ - 1, 1 << 28, 64) for id_ in range(1, depth))
    return b"".join(
        [
            struct.pack("2HIB7x16s", REGION, 4, 1, 1, b"MPI_Send"),
            struct.pack("2HI120x", THREAD, 16, 1),
            *frames,
            struct.pack("2H3IQ", NODE, 3, depth, depth - 1, 2 << 28 | 1, 0),
            struct.pack("2H3I3Q40x", CALLS, 10, 1, depth, 0, 0, 1, 1000),
        ]
    )


def test_the_deepest_tree_that_the_runtime_can_make(sonde, run):
    (run / "host.0000000000000001.live").write_bytes(record(chain(60_000)))
    assert "MPI_Send" in capped(sonde, "report", run, "--view", "functions").stdout


def test_a_tree_a_million_deep(sonde, run):
    (run / "host.0000000000000001.live").write_bytes(record(chain(1_000_000)))
    assert "too deep" in capped(sonde, "report", run, status=1).stderr


@pytest.mark.parametrize("option", ["--filter", "--selection"])
def test_a_huge_text_file(sonde, tmp_path, option):
    with (tmp_path / "huge").open("w") as file:
        file.truncate(8 << 30)
    result = capped(sonde, "run", option, "huge", "true", cwd=tmp_path, status=2)
    assert "16 MiB" in result.stderr


@pytest.mark.parametrize("name", ["symbols", "node1.host"])
def test_gigabytes_after_a_files_end(sonde, tmp_path, name):
    shutil.copytree(STORED, tmp_path / "run")
    with (tmp_path / "run" / name).open("r+") as file:
        file.truncate(8 << 30)
    result = capped(sonde, "report", tmp_path / "run", status=None)
    assert result.returncode in (0, 1)
    assert name in result.stdout + result.stderr


@pytest.mark.command
def test_a_record_that_ends_after_its_header(sonde, run, tmp_path_factory):
    """As after a kill at a process's very start. It has a thread all the same."""
    died = bytearray(record())
    struct.pack_into("I", died, STATE_AT, RUNNING)
    (run / "host.0000000000000001.live").write_bytes(died)
    assert "rank" in sonde("report", run, "--view", "hang").stdout
    cube = tmp_path_factory.mktemp("exports") / "profile.cubex"
    sonde("export", run, "--to", "cubex", "-o", cube)
    assert cube.read_bytes().count(b"<location Id=") == 1
