"""`sonde run`: its arguments, its run directory, and what it leaves of the command."""

import signal

import pytest

from support.processes import ROOT, execute, started

pytestmark = pytest.mark.command


@pytest.mark.parametrize(
    ("words", "env", "status", "message"),
    [
        ([], {}, 2, "no command"),
        (["no-such-program"], {}, 127, "command not found"),
        (["--quite", "true"], {}, 2, "did you mean '--quiet'"),
        (["--pcontrol", "pause", "true"], {}, 2, "did you mean 'paused'"),
        (["true"], {"SONDE_RECORD_LIMIT": "2G"}, 2, "SONDE_RECORD_LIMIT"),
        (["-o", "missing/run", "true"], {}, 1, "No such file"),
    ],
)
def test_mistake_is_one_line(sonde, tmp_path, words, env, status, message):
    (line,) = sonde("run", *words, env=env, cwd=tmp_path, status=status).stderr.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_doubtful_variables_warn_once(sonde, mpi):
    command = mpi.launch(2, mpi.build("endings.c"))
    stderr = sonde.run(command, "-q", env={"SONDE_QUITE": 1, "MPIP": "-z -k x"}).result.stderr
    assert stderr.count("did you mean 'SONDE_QUIET'") == stderr.count("-k") == 1


def test_options_page_is_current(sonde):
    assert sonde("run", "--help-markdown").stdout == (ROOT / "docs/options.md").read_text()


def test_streams_and_status_are_kept(sonde):
    assert sonde.run(["sh", "-c", "cat; exit 7"], stdin="text", status=7).result.stdout == "text"


def test_signal_is_passed_on_and_raised_again(sonde, tmp_path):
    with started([sonde.path, "run", "sh", "-c", "echo up; exec cat"], cwd=tmp_path) as process:
        assert process.stdout.readline() == "up\n"
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM


def test_earlier_run_is_kept(sonde):
    run = sonde.run(["true"]).directory
    assert "never overwrites" in sonde("run", "-o", run, "true", status=1).stderr


@pytest.mark.parametrize("way", ["outside", "inside", "preload"])
def test_each_launch_makes_one_packed_run(sonde, mpi, tmp_path, way):
    program = mpi.build("endings.c")
    command = {
        "outside": [sonde.path, "run", *mpi.launch(2, program)],
        "inside": mpi.launch(2, sonde.path, "run", program),
        "preload": ["env", f"LD_PRELOAD={sonde.library}", *mpi.launch(2, program)],
    }[way]
    for _ in range(2):
        execute(command, cwd=tmp_path)
    runs = list(tmp_path.iterdir())
    assert len(runs) == 2
    for run in runs:
        assert run.match("endings-*.sonde")
        assert [file.suffix for file in run.iterdir() if file.suffix] == [".host"]
    assert [sonde.open(run).calls()["MPI_Barrier"] for run in runs] == [200, 200]


def test_sonde_on_one_rank_only(sonde, mpi, tmp_path):
    program = mpi.build("endings.c")
    execute(mpi.launch(1, program, ":", "-n", 1, sonde.path, "run", program), cwd=tmp_path)
    (run,) = tmp_path.iterdir()
    assert sonde.open(run).calls()["MPI_Barrier"] == 100


@pytest.mark.parametrize("flags", [[], ["-x", "HOME"]])
def test_settings_reach_open_mpi_daemons(sonde, openmpi, tmp_path, flags):
    """The stand-in for ssh starts the daemon on this machine, with an empty environment."""
    agent = tmp_path / "agent"
    agent.write_text('#!/bin/sh\nshift\nexec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"\n')
    agent.chmod(0o755)
    env = {"OMPI_MCA_plm_rsh_agent": agent, "OMPI_MCA_if_base_do_not_resolve": 1, "LOCAL": "x"}
    script = "echo $LOCAL$SONDE_SYNC_TIME"
    command = openmpi.launch(1, *flags, "-H", "127.0.0.2", "sh", "-c", script)
    assert sonde.run(command, "--sync-time", env=env).result.stdout == "1\n"
