"""Settings reach the ranks of other hosts, whatever the user tells the launcher to pass on."""

import shlex
import sys

import pytest

from support.hosts import hosts  # noqa: F401
from support.processes import execute

# Prints what a rank was given. Its arguments look like a launcher's, and must stay as they are.
SHOW = 'echo "$MINE|$SONDE_SYNC_TIME|$SCOREP_TOTAL_MEMORY|$SONDE_CLAIMED_RUN|$LD_PRELOAD|$*"'
SHOW += '; [ "$PMI_RANK" != 0 ] || cat'  # Hydra dies of SIGPIPE if rank 0 ends before its input.
ARGUMENTS = ["-x", "LD_PRELOAD=a", "-genv", "LD_PRELOAD", "b"]
THEIRS = "libm.so.6"
LIST = "mca_base_env_list"

# The flags, and what is in the environment besides. All pass MINE on, and some preload THEIRS.
OPEN_MPI = {
    "flags": (["-x", "MINE", "-x", f"LD_PRELOAD={THEIRS}"], {}),
    "list variable": ([], {f"OMPI_MCA_{LIST}": "MINE"}),
    "list argument": (["--mca", LIST, f"MINE;LD_PRELOAD={THEIRS}"], {}),
    "list file": ([], {"HOME": "{folder}"}),
    "tune file": (["--tune", "{folder}/tune"], {}),
}
HYDRA = {
    "genv": (["-genvnone", "-genv", "MINE", "mine", "-genv", "LD_PRELOAD", THEIRS], {}),
    "genvlist": (["-genvlist", "MINE"], {}),
    "env": (["-envnone", "-env", "MINE=mine", "-env", f"LD_PRELOAD={THEIRS}"], {}),
}


@pytest.fixture(scope="module")
def launch(hosts, mpi, tmp_path_factory):  # noqa: F811
    """As hosts.launch, through a remote shell that passes no environment on, as ssh does."""
    bare = tmp_path_factory.mktemp("shell") / "bare"

    def command_line(*command):
        words = [str(word) for word in hosts.launch(mpi, 2, *command)]
        agent = next(word for word in words if word.endswith("/agent")).split("=")[-1]
        bare.write_text(f'#!/bin/sh\nexec env -i PATH="$PATH" HOME="$HOME" {agent} "$@"\n')
        bare.chmod(0o755)
        return [word.replace(agent, str(bare)) for word in words]

    return command_line


def test_the_users_own_ways_to_pass_variables(sonde, mpi, launch, tmp_path):
    (tmp_path / ".openmpi").mkdir()
    (tmp_path / ".openmpi/mca-params.conf").write_text(f"# {LIST} = OTHER\n{LIST} = MINE \n")
    (tmp_path / "tune").write_text("-x MINE\n")
    for name, (flags, extra) in (OPEN_MPI if mpi.family == "openmpi" else HYDRA).items():
        flags = [flag.format(folder=tmp_path) for flag in flags]
        env = {key: value.format(folder=tmp_path) for key, value in extra.items()}
        env.update(MINE="mine", SCOREP_TOTAL_MEMORY="20M")
        command = launch(*flags, "sh", "-c", SHOW, "sh", *ARGUMENTS)
        directory = tmp_path / f"run, of: {name}"
        options = ("-o", directory, "--sync-time", "--enable", "memory,fpe")
        result = sonde("run", *options, *command, env=env)
        companions = [sonde.library.parent / f"sonde/libsonde-{n}.so" for n in ("fpe", "memory")]
        preload = [sonde.library, *companions, *[THEIRS] * (THEIRS in "".join(flags))]
        wanted = f"mine|1|20M|{directory}|{':'.join(map(str, preload))}|{' '.join(ARGUMENTS)}"
        assert result.stdout.splitlines() == [wanted] * 2, f"{name}: {result.stderr}"


def check_whole(run, hosts):  # noqa: F811
    assert [row["host"] for row in run.rows("ranks")] == list(hosts.names)
    assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (20, True)
    assert run.row("functions", name="MPI_Allreduce")["sync_s"] > 0
    assert not list(run.directory.glob(".*"))


def test_a_script_launches_two_programs_with_no_flags(sonde, mpi, launch, hosts):  # noqa: F811
    program = mpi.build("cluster/job.c")
    command = launch(program, ":", "-n", 1, program)
    command[command.index("-n") + 1] = "1"
    run = sonde.run(["sh", "-c", f"{shlex.join(command)} && echo done"], "--sync-time")
    check_whole(run, hosts)


def test_sonde_inside_the_launcher(sonde, mpi, launch, hosts, tmp_path):  # noqa: F811
    command = launch(sonde.path, "run", "--sync-time", mpi.build("cluster/job.c"))
    assert execute(command, cwd=tmp_path).stderr.lower().count("load balance") == 1
    (directory,) = tmp_path.iterdir()
    check_whole(sonde.open(directory), hosts)


def test_a_rank_without_sonde_is_named_and_does_not_hang_sync_time(sonde, mpi):
    program = mpi.build("cluster/job.c")
    command = mpi.launch(1, program, ":", "-n", 1, "env", "-u", "LD_PRELOAD", program)
    run = sonde.run(command, "--sync-time")
    said = " ".join(run.result.stderr.split())
    assert run.result.stdout.count("sum 1") == 2
    assert run.calls()["MPI_Allreduce"] == 10
    assert "rank 1 left no usable record" in said and "put 'sonde run' inside" in said
    assert "--sync-time was turned off" in said
    assert not list(run.directory.glob(".*"))


def test_a_summary_from_inside_hydra_when_a_rank_dies(sonde, mpich, tmp_path):
    command = mpich.launch(2, sonde.path, "run", "-o", "run", mpich.build("cluster/job.c"), "kill")
    result = execute(command, cwd=tmp_path, status=None)
    assert result.returncode != 0
    assert result.stderr.count("Read more with") == 1
    assert sonde.open(tmp_path / "run").row("summary")["complete"] is False


def test_mpi_abort_inside_hydra_says_where_the_summary_is(sonde, mpich, tmp_path):
    """Hydra may drop a rank's last words, so they go to a file."""
    measured = [sonde.path, "run", "-o", "run", mpich.build("endings.c"), "abort"]
    execute(mpich.launch(1, "sh", "-c", '"$@" 2>said', "sh", *measured), cwd=tmp_path, status=None)
    assert f"read it with 'sonde report {tmp_path}/run'" in (tmp_path / "said").read_text()
    assert sonde.open(tmp_path / "run").calls()["MPI_Barrier"] == 100
    outside = sonde.run(mpich.launch(1, *measured[-2:]), status=None)
    assert "read it with" not in outside.result.stderr


def test_an_end_by_exit_without_handlers_is_no_death(sonde):
    run = sonde.run([sys.executable, "-c", "import os; os._exit(3)"], status=3)
    assert run.row("ranks")["state"] == "finished"
