"""A Cube profile as pycubexr reads it."""

import tarfile
from xml.etree import ElementTree

import pytest
from pycubexr import CubexParser


class Cube:
    """`values[metric][rank, thread, path]` has every value but 0, as stored; paths are tuples."""

    def __init__(self, path):
        with CubexParser(str(path)) as parser:
            (root,) = parser.get_root_cnodes()
            self.cnodes = dict(_walk(root, ()))
            self.metrics = {metric.name: metric for metric in parser.get_metrics()}
            with tarfile.open(path) as archive:
                self.anchor = ElementTree.parse(archive.extractfile("anchor.xml"))
            places = {
                int(location.get("Id")): (
                    int(group.findtext("rank")),
                    int(location.findtext("rank")),
                )
                for group in self.anchor.iter("locationgroup")
                for location in group.iter("location")
            }
            self.places = [places[location.id] for location in parser.get_locations()]
            self.values = {
                name: self._read(parser.get_metric_values(metric))
                for name, metric in self.metrics.items()
            }

    def _read(self, values):
        return {
            (*place, path): value
            for path, cnode in self.cnodes.items()
            for place, value in zip(
                self.places, values.cnode_values(cnode).astype(float), strict=True
            )
            if value
        }

    def by_rank(self, metric, name):
        """An exclusive metric of the paths that end in `name`."""
        sums = [0] * len({rank for rank, _ in self.places})
        for (rank, _, path), value in self.values[metric].items():
            sums[rank] += value if path[-1:] == (name,) else 0
        return sums

    def region(self, name):
        """The XML element."""
        (found,) = [item for item in self.anchor.iter("region") if item.findtext("name") == name]
        return found

    def grid(self, name):
        """Each dimension's size and periodicity, and the coordinates by rank and thread."""
        (cart,) = [cart for cart in self.anchor.iter("cart") if cart.get("name") == name]
        dimensions = [(int(dim.get("size")), dim.get("periodic")) for dim in cart.iter("dim")]
        points = {self.places[int(at.get("locId"))]: at.text for at in cart.iter("coord")}
        return dimensions, points


def _walk(cnode, path):
    yield path, cnode
    for child in cnode.get_children():
        yield from _walk(child, (*path, child.region.name))


def assert_equals_report(cube, run):
    """Every visit, time, minimum and maximum below the root, and no other."""
    rows = run.rows("paths", by="thread")
    fields = {"visits": "calls", "time": "time_s", "min_time": "min_s", "max_time": "max_s"}
    for metric, field in fields.items():
        reported = {(r["rank"], r["thread"], tuple(r["path"])): r[field] for r in rows if r[field]}
        stored = {key: value for key, value in cube.values[metric].items() if key[2]}
        assert stored == pytest.approx(reported, rel=1e-6, abs=1e-9), metric
