"""Small traced runs that have every type of entry and event between them."""

from support import mpis, traffic
from support.processes import ROOT
from support.programs import build
from support.run_files import STORED
from support.ucx import OVER_SHARED_MEMORY

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def make_runs(sonde, many):
    """Returns their directories by name. Without `many`, only a few that are quick to make."""
    mpi = mpis.KNOWN["openmpi"]
    annotated = (f"-I{sonde.include}", "-DSCOREP_USER_ENABLE")

    def run(command, *options, env=PASSIVE, status=0):
        return sonde.run(command, "--trace", *options, env=env, status=status).directory

    def ranks(source, *flags, arguments=()):
        return mpi.launch(2, mpi.build(source, *flags), *arguments)

    runs = {
        "features": STORED.with_name("version-1-features"),
        "files": run(ranks("io/parallel.c"), "--counters", "rusage", "--sync-time"),
        "teams": run(ranks("openmp/hybrid.c", "-fopenmp")),
        "killed": run(ranks("timeline/grid.c", arguments=["die"]), status=None),
    }
    if not many:
        return runs
    library = ("-O1", "-shared", "-fPIC")
    hip = build("accelerators/hip_runtime.c", *library, name="libamdhip64.so.5")
    counting = ("--counters", "ru_minflt,page-faults", "--counter-interval", "1")
    steps = ["call=30", "thread=20", "compute=30", "count=cycles=200", "finalize"]
    sizes = {"point_to_point.c": 2, "collectives.c": 3, "communicators.c": 3, "one_sided.c": 2}
    return {
        **runs,
        **{source: run(traffic.launch(mpi, size, source)) for source, size in sizes.items()},
        "solver": run(ranks("annotations/solver.c", *annotated)),
        "series": run(ranks("counters/workload.c", "-I", ROOT / "src", arguments=steps), *counting),
        "ucx": run(ranks("ucx/load.c"), "--enable", "ucx", env=OVER_SHARED_MEMORY),
        "memory": run(ranks("memory/windows.c"), "--enable", "memory"),
        "macros": run([build("annotations/macros.c", *annotated)]),
        "device": run([build("accelerators/hip.c", "-O1", hip)]),
        "overflows": run([build("hardware/faults.c")], "--sample-counter", "page-faults@500"),
        "constructs": run([build("openmp/constructs.c", "-fopenmp")]),
        "streams": run([build("io/forms.c", "-O1")]),
    }
