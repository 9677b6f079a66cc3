"""The bytes of a run's files, as docs/format.md describes them."""

import ctypes
import struct

from support.processes import ROOT

STORED = ROOT / "tests/runs/version-1"
SECTION = struct.Struct("2I4Q")
RECORD_SECTION = 2
CHUNK_HEAD = 72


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


def with_compressed_shape(chunks):
    """The first chunk of a trace file, with its shape as a zstd frame and wrong checksums."""
    shape, times = struct.unpack_from("2I", chunks, 32)
    body = chunks[CHUNK_HEAD:]
    frame = ctypes.create_string_buffer(2 * shape)
    lengths = ctypes.c_size_t(len(frame)), ctypes.c_size_t(shape)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(frame, lengths[0], body, lengths[1], 3)
    assert 0 < size < shape
    head = chunks[:40] + struct.pack("I", size) + chunks[44:CHUNK_HEAD]
    return head + frame.raw[:size] + body[shape:][:times]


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
