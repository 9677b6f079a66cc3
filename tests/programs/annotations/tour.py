"""Every function of the Python module. tour.f90 does the same."""

import sonde

sonde.metadata("mesh", "fine")
sonde.topology("grid", [("x", 4, True)], [3])
cells = sonde.Metric("cells")


@sonde.region("inner")
def inner():
    sonde.parameter("n", 7)
    sonde.parameter("big", 5000000000)
    sonde.parameter("kind", "cg")
    cells.record(2.5)


for _ in range(2):
    with sonde.region("step", per_iteration=True):
        inner()
sonde.pause()
cells.record(100)
assert not sonde.is_recording()
sonde.resume()
sonde.begin("last")
sonde.end("last")
