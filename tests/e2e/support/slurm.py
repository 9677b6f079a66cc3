"""A Slurm cluster of one node, on loopback in a network namespace of its own.

It has its own folders, key and host name, and uses no system service. Its daemons and jobs live in
a PID namespace whose first process waits on a pipe from the test, so all end when the test does.
"""

import contextlib
import os
import shlex
import time
from pathlib import Path

import pytest

from support.processes import TIME_LIMIT_S, execute, started

NODE = "node1"
_OWN = ("--net", "--uts", "--mount", "--pid")

_CONFIGURATION = """\
ClusterName=test
SlurmctldHost={node}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/task-prolog
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={node} NodeAddr=127.0.0.1 CPUs=32
PartitionName=all Nodes={node} Default=YES
"""

# As the site's own, it runs the one that a job names.
_TASK_PROLOG = '#!/bin/sh\n[ -z "$SITE_PROLOG" ] || exec "$SITE_PROLOG"\n'

# glibc resolves no address for Slurm on a host that has only 127.0.0.1.
_START = """
set -e
hostname {node}
ip link set lo up
ip address add 127.0.0.2/8 dev lo
echo 127.0.0.1 localhost {node} >hosts
mount --bind hosts /etc/hosts
mkdir state spool
mungekey --create --keyfile=munge.key
munged --force --key-file=$PWD/munge.key --socket=$PWD/munge.socket \
    --pid-file=$PWD/munge.pid --log-file=$PWD/munge.log --seed-file=$PWD/munge.seed
slurmctld
slurmd
echo started
while read -r line; do :; done
"""


def _eventually(probe, describe):
    deadline = time.monotonic() + TIME_LIMIT_S
    while not (result := probe()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.25)
    return result


class Job:
    """A batch job that runs `script` in `folder`."""

    def __init__(self, cluster, folder, script, options):
        self.folder = folder
        self._cluster = cluster
        (folder / "job.sh").write_text(f"#!/bin/sh\n{script}\n")
        words = ("--parsable", "--output=out", "--error=err", *options, "job.sh")
        self.id = cluster("sbatch", *words, cwd=folder).strip()

    def text(self, stream):
        """What the job has written to "out" or "err" so far."""
        path = self.folder / stream
        return path.read_text() if path.exists() else ""

    def await_output(self, text):
        _eventually(lambda: text in self.text("out"), lambda: self.text("err"))

    def wait(self):
        """Returns the state in which the job ends."""

        def final_state():
            words = ("--noheader", "--states=all", "--format=%T", f"--jobs={self.id}")
            state = self._cluster("squeue", *words).strip()
            return state not in ("PENDING", "RUNNING", "COMPLETING") and state

        return _eventually(final_state, lambda: self.text("err") + self._cluster.logs())


class Cluster:
    """Calling it runs one of Slurm's commands, and returns its output."""

    def __init__(self, stack, folder):
        self._folder = folder
        self._root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive", "--preserve-env"]
        self._settings = ["env", f"SLURM_CONF={folder}/slurm.conf"]
        self._settings.append(f"PATH={os.environ['PATH']}:/usr/sbin")
        (folder / "slurm.conf").write_text(_CONFIGURATION.format(node=NODE, folder=folder))
        (folder / "task-prolog").write_text(_TASK_PROLOG)
        (folder / "task-prolog").chmod(0o755)
        unshare = [*self._root, *self._settings, "unshare", *_OWN, "--kill-child", "--mount-proc"]
        script = f'echo $$; exec {shlex.join(unshare[len(self._root) :])} sh -c "$0"'
        command = [*self._root, "sh", "-c", script, _START.format(node=NODE)]
        holder = stack.enter_context(started(command, cwd=folder))
        stack.callback(holder.communicate, timeout=30)
        outside = int(holder.stdout.readline())
        assert holder.stdout.readline(), f"cannot start Slurm: {holder.stderr.read()}{self.logs()}"
        self._first = Path(f"/proc/{outside}/task/{outside}/children").read_text().strip()
        _eventually(lambda: self("sinfo", "--noheader", "--format=%t") == "idle\n", self.logs)

    def logs(self):
        return "".join(path.read_text() for path in self._folder.glob("slurm*.log"))

    def __call__(self, *command, cwd=None):
        enter = [*self._root, *self._settings, "nsenter", "--target", self._first, *_OWN, "--wd=."]
        return execute([*enter, *command], cwd=cwd).stdout

    def submit(self, folder, script, *options):
        return Job(self, folder, script, options)


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("slurm"))
