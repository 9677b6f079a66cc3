"""What the tests of UCX share."""

from support import programs

MIB = 1 << 20
BYTES = ("bytes_short", "bytes_bcopy", "bytes_zcopy")

# Open MPI would otherwise take UCX only where there is an InfiniBand device.
OVER_SHARED_MEMORY = {
    "OMPI_MCA_pml": "ucx",
    "OMPI_MCA_pml_ucx_tls": "any",
    "OMPI_MCA_pml_ucx_devices": "any",
    "OMPI_MCA_opal_common_ucx_tls": "any",
    "OMPI_MCA_opal_common_ucx_devices": "any",
    "MPIR_CVAR_CH4_NETMOD": "ucx",
    "MPIR_CVAR_NOLOCAL": "1",  # MPICH 5 has shared memory of its own.
    "UCX_TLS": "self,sm",
    "UCX_NET_DEVICES": "lo",
    "UCX_RNDV_THRESH": "65536",
}
OVER_LOOPBACK = {**OVER_SHARED_MEMORY, "UCX_TLS": "self,tcp"}

# The messages of ucx/workers.c. Each has 8 bytes and a tag of 8.
WORKER_MESSAGES = 4 * 50 * 200


def workers(manner="tidy"):
    """The command that runs ucx/workers.c, which loads UCX late and locally."""
    plugin = programs.build("ucx/workers.c", "-shared", "-fPIC", "-lucp", name="workers.so")
    return [programs.build("ucx/host.c", "-ldl"), plugin, manner]


def total(run, *names, view="counters", **fields):
    """The sum of UCX's counters with these names."""
    by = "rank" if "rank" in fields else None
    rows = run.rows(view, by=by, source="ucx", **fields)
    return sum(row["value"] for row in rows if row["name"] in names)


def warnings(run, view="summary"):
    return " ".join(run.report(view)["warnings"])
