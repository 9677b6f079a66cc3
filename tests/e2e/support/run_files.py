"""The bytes of a run's files, as docs/format.md describes them."""

import ctypes
import struct

from support.processes import ROOT

STORED = ROOT / "tests/runs/version-1"
SECTION = struct.Struct("2I4Q")
RECORD_SECTION = 2
TRACE_BUFFER = 16


def _decompressed(stored, size):
    if len(stored) == size:
        return stored
    output = ctypes.create_string_buffer(size)
    lengths = ctypes.c_size_t(size), ctypes.c_size_t(len(stored))
    assert (
        ctypes.CDLL("libzstd.so.1").ZSTD_decompress(output, lengths[0], stored, lengths[1]) == size
    )
    return output.raw


def host_records(path):
    data = path.read_bytes()
    offset = 16
    while offset < len(data):
        kind, _, _, size, stored_size, _ = SECTION.unpack_from(data, offset)
        offset += SECTION.size + stored_size
        if kind == RECORD_SECTION:
            yield _decompressed(data[offset - stored_size : offset], size)


def take_events(record):
    """The record with its first trace buffer empty, and a chunk of those events, unsealed."""
    (offset,) = struct.unpack_from("I", record, 12)
    while (entry := struct.unpack_from("2H", record, offset))[0] != TRACE_BUFFER:
        offset += 8 * entry[1]
    thread, sequence, shape, times, base = struct.unpack_from("=4xIQ2IQ", record, offset)
    (process,) = struct.unpack_from("Q", record, 24)
    head = struct.pack(
        "8s3Q5I20x", b"SONDECHK", process, sequence, base, *[shape, times] * 2, thread
    )
    parts = record[offset + 80 :]
    emptied = record[: offset + 16] + bytes(8) + record[offset + 24 :]
    return emptied, head + parts[:shape] + parts[96 << 10 :][:times]


def _hash(hash_, data):
    """sonde_hash_bytes."""
    mask, spread = 2**64 - 1, 0x9E3779B97F4A7C15
    for byte in data:
        hash_ = (hash_ ^ byte) * 0x100000001B3 & mask
    hash_ = ((hash_ + 1) * spread ^ len(data)) * spread & mask
    hash_ = (hash_ ^ hash_ >> 32) * spread & mask
    return hash_ ^ hash_ >> 29


def _section(kind, codec, size, stored):
    fields = SECTION.pack(kind, codec, 1, size, len(stored), 0)[:-8]
    return fields + struct.pack("Q", _hash(_hash(0, fields), stored)) + stored


def host_file(frame, size):
    """A sealed host file whose one record is a zstd frame, said to hold `size` bytes."""
    start = b"SONDEHST" + struct.pack("Q", 1)
    return start + _section(RECORD_SECTION, 1, size, frame) + _section(1, 0, 0, b"")
