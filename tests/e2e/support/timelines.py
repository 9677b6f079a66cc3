"""Reads exported timelines with independent readers, and checks that they are well-formed."""

from collections import defaultdict, namedtuple

import otf2
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

from support.processes import execute

Slice = namedtuple("Slice", "rank thread path start end category line arguments")
Arrow = namedtuple("Arrow", "sender receiver sent arrived tag size")

# The reader's class for an intercommunicator inherits the fields of a plain one ahead of its own,
# so that it takes the second group for a parent. Only the name is in both records.
_INTER_COMM = otf2.definitions.InterComm
_INTER_COMM._fields = (_INTER_COMM._fields[0], *_INTER_COMM._fields[-4:])


class Perfetto:
    """`slices` and `arrows` are lists; `counters` maps a rank and a name to (time, value) pairs."""

    def __init__(self, path):
        self.slices, self.arrows, self.counters = [], [], defaultdict(list)
        self.tracks = {}
        self._interned = defaultdict(dict)
        self._stacks, self._sends, self._now = defaultdict(list), {}, defaultdict(int)
        for packet in Trace.FromString(path.read_bytes()).packet:
            for table, entries in packet.interned_data.ListFields():
                self._interned[table.name].update({entry.iid: entry for entry in entries})
            if packet.HasField("track_descriptor"):
                self.tracks[packet.track_descriptor.uuid] = packet.track_descriptor
            if packet.HasField("track_event"):
                self._take(packet.timestamp, packet.track_event)
        assert not any(self._stacks.values()) and not self._sends

    def _text(self, table, number):
        return self._interned[table][number].name

    def _take(self, time, event):
        track = self.tracks[event.track_uuid]
        assert time >= self._now[track.uuid]
        self._now[track.uuid] = time
        if event.type == TrackEvent.TYPE_COUNTER:
            rank = self.tracks[track.parent_uuid].process.pid - 1
            self.counters[rank, track.name].append((time, event.double_counter_value))
            return
        arguments = {
            self._text("debug_annotation_names", argument.name_iid): argument.int_value
            for argument in event.debug_annotations
        }
        stack = self._stacks[track.uuid]
        if event.type == TrackEvent.TYPE_SLICE_BEGIN:
            stack.append(self._begin(track, stack, time, event, arguments))
        elif event.type == TrackEvent.TYPE_SLICE_END:
            self.slices.append(stack.pop()._replace(end=time))
        for flow in event.flow_ids:
            self._sends[flow] = time, arguments
        for flow in event.terminating_flow_ids:
            sent, sender = self._sends.pop(flow)
            assert sent <= time and sender["to"] == track.thread.pid - 1
            assert (sender["tag"], sender["bytes"]) == (arguments["tag"], arguments["bytes"])
            ends = (arguments["from"], sender["to"])
            self.arrows.append(Arrow(*ends, sent, time, sender["tag"], sender["bytes"]))

    def _begin(self, track, stack, time, event, arguments):
        path = (*(stack[-1].path if stack else ()), self._text("event_names", event.name_iid))
        category = "".join(self._text("event_categories", iid) for iid in event.category_iids)
        place = event.source_location_iid
        line = self._interned["source_locations"][place].line_number if place else None
        rank, thread = track.thread.pid - 1, track.thread.thread_name
        return Slice(rank, thread, path, time, None, category, line, arguments)

    def named(self, name):
        return [piece for piece in self.slices if piece.path[-1] == name]


class Otf2:
    """`events` has (location, event) pairs in the order of time."""

    def __init__(self, directory):
        self.anchor = directory / "traces.otf2"
        printed = execute(["otf2-print", "-Werror", "--show-all", self.anchor])
        assert not printed.stderr and "INVALID" not in printed.stdout
        with otf2.reader.open(str(self.anchor)) as reader:
            self.definitions = reader.definitions
            self.events = list(reader.events)
        self._check_nesting()
        self._check_messages()

    def of(self, kind, rank=None):
        group = f"MPI Rank {rank}"
        return [
            event
            for location, event in self.events
            if type(event).__name__ == kind and (rank is None or location.group.name == group)
        ]

    def _check_nesting(self):
        stacks = defaultdict(list)
        for location, event in self.events:
            if isinstance(event, otf2.events.Enter):
                stacks[location].append(event.region)
            elif isinstance(event, otf2.events.Leave):
                assert stacks[location].pop() is event.region
        assert not any(stacks.values())

    def _check_messages(self):
        """Each envelope has as many sends as receives, as a viewer needs to draw them."""
        sizes = defaultdict(lambda: ([], []))
        for location, event in self.events:
            if isinstance(event, (otf2.events.MpiSend, otf2.events.MpiIsend)):
                ends, side = (location.group, self._peer(location, event, event.receiver)), 0
            elif isinstance(event, (otf2.events.MpiRecv, otf2.events.MpiIrecv)):
                ends, side = (self._peer(location, event, event.sender), location.group), 1
            else:
                continue
            sizes[ends, event.communicator, event.msg_tag][side].append(event.msg_length)
        assert all(sorted(sent) == sorted(received) for sent, received in sizes.values())

    @staticmethod
    def _peer(location, event, rank):
        comm = event.communicator
        if isinstance(comm, otf2.definitions.InterComm):
            is_in_a = location.group in [member.group for member in comm.groupA.members]
            return (comm.groupB if is_in_a else comm.groupA).members[rank].group
        return comm.group.members[rank].group if comm.group.members else location.group


def export(run, to, *options):
    """The run's timeline, read back. Its `warnings` are what the export printed."""
    path = run.sonde.new_folder() / "timeline"
    result = run.sonde("export", run.directory, "--to", to, "-o", path, *options)
    timeline = {"perfetto": Perfetto, "otf2": Otf2}[to](path)
    timeline.warnings = result.stderr
    return timeline
