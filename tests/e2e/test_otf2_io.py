"""The I/O records of an OTF2 archive, read back with libotf2's own readers."""

import os
from collections import Counter, namedtuple

import pytest
from otf2 import IoHandleFlag, IoOperationFlag, IoOperationMode, events

from support.timelines import export

pytestmark = pytest.mark.command

Operation = namedtuple("Operation", "rank file paradigm mode size offset collective outer")
READ, WRITE, FLUSH = IoOperationMode.READ, IoOperationMode.WRITE, IoOperationMode.FLUSH


def name_of(handle):
    return os.path.basename(handle.file.name)


def operations(archive):
    """Checks that each lies within its handle's life and ends; `outer` is the one that it is in."""
    handles = archive.definitions.io_handles
    live = {handle for handle in handles if handle.io_handle_flags & IoHandleFlag.PRE_CREATED}
    found, pending = [], {}
    for location, event in archive.events:
        stack = pending.setdefault(location, {})
        if isinstance(event, events.IoCreateHandle):
            live.add(event.handle)
        elif isinstance(event, events.IoDuplicateHandle):
            assert event.old_handle in live
            live.add(event.new_handle)
        elif isinstance(event, events.IoDestroyHandle):
            live.remove(event.handle)
        elif isinstance(event, events.IoOperationBegin):
            assert event.handle in live
            stack[event.matching_id] = event
        elif isinstance(event, events.IoOperationComplete):
            begin = stack.pop(event.matching_id)
            assert (begin.handle, begin.bytes_request) == (event.handle, event.bytes_result)
            offsets = [value for key, value in (begin.attributes or {}).items()]
            found.append(
                Operation(
                    int(location.group.name.split()[-1]),
                    name_of(event.handle),
                    event.handle.io_paradigm.identification,
                    begin.mode,
                    event.bytes_result,
                    offsets[0] if offsets else None,
                    bool(begin.operation_flags & IoOperationFlag.COLLECTIVE),
                    next((outer.handle for outer in stack.values()), None),
                )
            )
    assert not any(pending.values())
    return found, live


def test_mpi_io_holds_its_posix_calls(sonde, openmpi):
    command = openmpi.launch(2, openmpi.build("io/parallel.c"))
    run = sonde.run(command, "--trace", "--pcontrol", "recording")
    archive = export(run, "otf2")
    found, live = operations(archive)
    assert not live
    assert [each[3:7] for each in found if each[:3] == (1, "shared", "MPI-IO")] == [
        (WRITE, 1000, 3000, True),
        (WRITE, 1000, 2000, False),
        (FLUSH, 0, None, False),
        (READ, 400, 3000, False),
    ]
    beneath = [each for each in found if each.paradigm == "POSIX" and each.size]
    assert sum(each.size for each in beneath) == 4800
    assert all(each.outer.io_paradigm.identification == "MPI-IO" for each in beneath)
    parents = {h.parent for h in archive.definitions.io_handles if h.parent}
    assert parents == {each.outer for each in beneath}
    streams = [each[:6] for each in found if each.paradigm == "ISOC"]
    assert streams == [(1, name, "ISOC", WRITE, 100, 0) for name in ("alone", "late")]

    # Handles that were opened before a window are there from its start.
    start = archive.of("IoOperationBegin", 1)[0].time / 1e9
    later, _ = operations(export(run, "otf2", "--window", f"{start - 1e-9:.9f}:", "--ranks", "1"))
    assert [each[:7] for each in later] == [each[:7] for each in found if each.rank == 1]


def test_every_entry_point_has_its_bytes(sonde, build):
    run = sonde.run([build("io/forms.c", "-O1")], "--trace")
    archive = export(run, "otf2")
    sizes = Counter()
    for each in operations(archive)[0]:
        sizes[each.mode] += each.size
    assert (sizes[WRITE], sizes[READ]) == (15 * 4096 + 1, 13 * 4096)
    seeks = [event for event in archive.of("IoSeek") if name_of(event.handle) == "plain"]
    assert [seek.offset_result for seek in seeks] == [0]
    assert {name_of(event.new_handle) for event in archive.of("IoDuplicateHandle")} == {"aliases"}
    assert any(file.name.endswith('odd ?[31m??,"name') for file in archive.definitions.io_files)
