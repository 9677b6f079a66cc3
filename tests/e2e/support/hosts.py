"""Two hosts on this machine: network namespaces with names of their own, joined by a veth pair.
Each has a /dev/shm of its own.

    from support.hosts import hosts  # noqa: F401

    def test_ring(sonde, mpi, hosts):
        run = sonde.run(hosts.launch(mpi, 2, mpi.build("ring.c")))

The namespaces have no names and no link to the machine's network. Each lives as long as a process
that waits on a pipe from the test, so nothing is left behind however the test ends.
"""

import contextlib
import os
import shlex
import time
import uuid

import pytest

from support import mpis
from support.processes import TIME_LIMIT_S, execute, started

DEVICE = "link0"
ADDRESSES = ("192.0.2.1", "192.0.2.2")  # Reserved for documentation, and never routed.
_OWN = ("--net", "--uts", "--mount")

# Stands in for ssh. Launchers put options before the address, and a command for a shell after it.
_AGENT = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
case $1 in
{cases}
*) echo "$1 is not one of the test's hosts" >&2; exit 255 ;;
esac
shift
exec nsenter --target $holder {own} --wd="$PWD" sh -c "$*"
"""


def _privilege():
    """How to make namespaces here: a prefix for all commands, and whether to add a user's."""
    if os.geteuid() == 0:
        return [], False
    if execute(["unshare", "--map-root-user", *_OWN, "true"], status=None).returncode == 0:
        return [], True
    return ["sudo", "--non-interactive", "--preserve-env"], False


class Hosts:
    """`names` are the two host names. Each host has `device`, with one of `addresses`."""

    device = DEVICE
    addresses = ADDRESSES

    def __init__(self, stack, folder):
        self.names = tuple(f"{side}-{uuid.uuid4().hex[:8]}" for side in ("east", "west"))
        self._prefix, self._own_user = _privilege()
        self._holders = []
        self._hold(stack, [*self._prefix, "unshare", *["--map-root-user"] * self._own_user])
        self._hold(stack, self.on(0, "unshare"))
        self._connect()
        self._agent = folder / "agent"
        cases = (f"{a}) holder={h} ;;" for a, h in zip(ADDRESSES, self._holders))
        self._agent.write_text(_AGENT.format(cases="\n".join(cases), own=shlex.join(_OWN)))
        self._agent.chmod(0o755)

    def _hold(self, stack, unshare):
        name = self.names[len(self._holders)]
        mounts = "mount -t sysfs sysfs /sys && mount -t tmpfs tmpfs /dev/shm"
        script = f"hostname {name} && {mounts} && echo $$ && exec cat"
        holder = stack.enter_context(started([*unshare, *_OWN, "sh", "-c", script]))
        stack.callback(holder.communicate, timeout=10)
        number = holder.stdout.readline()
        assert number, f"cannot make a network namespace: {holder.stderr.read()}"
        self._holders.append(int(number))

    def _connect(self):
        queues = ("numrxqueues", "2", "numtxqueues", "2")
        peer = ("peer", "name", DEVICE, *queues, "netns", self._holders[1])
        execute(self.on(0, "ip", "link", "add", DEVICE, *queues, "type", "veth", *peer))
        for host, address in enumerate(ADDRESSES):
            steps = f"address add {address}/24 dev {DEVICE}\nlink set {DEVICE} up\nlink set lo up\n"
            execute(self.on(host, "ip", "-batch", "-"), stdin=steps)
        # The kernel reports the carrier up to a second later, and UCX ignores a device without it.
        deadline = time.monotonic() + TIME_LIMIT_S
        while not (self._is_up(0) and self._is_up(1)):
            assert time.monotonic() < deadline, "the link between the hosts did not come up"
            time.sleep(0.1)

    def _is_up(self, host):
        return execute(self.on(host, "cat", f"/sys/class/net/{DEVICE}/operstate")).stdout == "up\n"

    def on(self, host, *command):
        """The command line that runs `command` on host 0 or 1, in the caller's directory."""
        user = ["--user", "--preserve-credentials"] * self._own_user
        enter = ["nsenter", "--target", self._holders[host], *user, *_OWN, "--wd=."]
        return [*self._prefix, *map(str, enter), *map(str, command)]

    def processes(self, host):
        """The names of what the test has running on a host, by process id."""
        listing = execute(self.on(host, "ps", "-e", "-o", "pid=,utsns=,state=,comm=")).stdout
        rows = [line.split(maxsplit=3) for line in listing.splitlines()]
        own = next(space for pid, space, *_ in rows if int(pid) == self._holders[host])
        assert own.isdigit(), listing
        found = {
            int(pid): name for pid, space, state, name in rows if space == own and state != "Z"
        }
        del found[self._holders[host]]
        return {pid: name for pid, name in found.items() if name != "ps"}

    def kill(self, host, pids):
        """Ends processes of a host as if at one instant: none of them sees another die."""
        for name in ("STOP", "KILL"):
            execute(self.on(host, "kill", "-s", name, *pids), status=None)

    def launch(self, mpi, ranks, *command, ucx=False):
        """The command line that starts `command` with half of its ranks on each host, in order.

        They talk over TCP. MPICH always does so through UCX; Open MPI only if `ucx` is set.
        MPICH 4.0 then hangs in MPI_Finalize now and again, unless its ranks arrive together.
        """
        settings = {"UCX_TLS": "tcp,self", "UCX_NET_DEVICES": DEVICE}
        per_host = (ranks + 1) // 2
        places = ",".join(f"{address}:{per_host}" for address in ADDRESSES)
        if mpi.family == "openmpi":
            settings.update(self._open_mpi_settings(ucx))
            options = ["-H", places]
        else:
            settings.update(HYDRA_IFACE=DEVICE, FI_TCP_IFACE=DEVICE)
            settings.update(I_MPI_HYDRA_IFACE=DEVICE, I_MPI_FABRICS="ofi")
            options = ["-launcher", "rsh", "-launcher-exec", self._agent, "-hosts", places]
            options += ["-ppn", per_host]  # Intel MPI takes no count from -hosts.
        assignments = [f"{name}={value}" for name, value in settings.items()]
        launcher = mpi.launcher
        if mpi.name == "openmpi5":  # Its wrapper would leave for a network namespace of its own.
            launcher = [mpis.EXTRA / "openmpi5/bin/mpiexec"]
        return self.on(0, "env", *assignments, *launcher, *options, "-n", ranks, *command)

    def _open_mpi_settings(self, ucx):
        transport = {"pml": "ob1", "btl": "tcp,self", "btl_tcp_if_include": DEVICE}
        if ucx:
            transport = {"pml": "ucx", "btl": "self", "pml_ucx_tls": "any"}
            transport["pml_ucx_devices"] = "any"
        start = {"plm_rsh_agent": self._agent, "oob_tcp_if_include": DEVICE}
        return {
            **{f"OMPI_MCA_{name}": value for name, value in {**transport, **start}.items()},
            "PRTE_MCA_plm_ssh_agent": self._agent,
            "PRTE_MCA_prte_if_include": DEVICE,
            "PRTE_MCA_rmaps_default_mapping_policy": "slot",
        }


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Hosts(stack, tmp_path_factory.mktemp("hosts"))
