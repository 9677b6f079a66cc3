"""However a process starts or ends, it is unharmed, and its numbers are right or absent."""

import os
import shlex
import signal

import pytest

from support.processes import execute, started


@pytest.mark.parametrize("how", ["kill", "term", "segv", "abort", "_exit"])
def test_a_bad_end_keeps_the_calls(sonde, mpi, how):
    run = sonde.run(mpi.launch(1, mpi.build("endings.c"), how), status=None)
    assert run.calls()["MPI_Barrier"] == 100
    assert run.row("summary")["complete"] is False
    assert run.row("ranks")["state"] == "died"
    assert run.row("ranks")["inside"] == ("MPI_Abort" if how == "abort" else None)
    assert "incomplete" in run.result.stderr.lower()


def test_the_call_that_a_rank_died_in_is_shown_but_not_counted(sonde, mpi):
    run = sonde.run(mpi.launch(1, mpi.build("endings.c"), "inside"), status=None)
    assert run.row("ranks")["inside"] == "MPI_Recv"
    assert not run.calls().get("MPI_Recv")


@pytest.mark.parametrize("how", ["jump", "jump-in-thread"])
def test_a_handler_that_jumps_out_of_sonde_gets_a_warning(sonde, mpich, how):
    run = sonde.run([mpich.build("endings.c"), how])
    assert run.calls()["MPI_Barrier"] == 100
    assert any("by a jump or an exit" in text for text in run.report("functions")["warnings"])


def test_finalize_from_atexit(sonde, mpi):
    run = sonde.run(mpi.launch(1, mpi.build("endings.c"), "atexit"))
    assert (run.calls()["MPI_Finalize"], run.row("summary")["complete"]) == (1, True)


def test_finalize_from_a_librarys_destructor(sonde, mpi):
    library = mpi.build("finalizer.c", "-shared", "-fPIC", name="libfinalizer.so")
    program = mpi.build("endings.c", "-Wl,--no-as-needed", library)
    run = sonde.run(mpi.launch(1, program, "destructor"))
    assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (1, True)


def test_children_return_and_leave_the_parents_record_alone(sonde, mpi):
    run = sonde.run_unchanged(mpi.launch(1, mpi.build("endings.c"), "children"))
    assert "system 768" in run.result.stdout
    assert run.row("summary")["complete"]
    assert run.calls()["MPI_Barrier"] == 100
    assert not run.rows("functions", by="thread", thread=0, name="MPI_Finalized")


def test_closed_descriptors_and_a_new_directory(sonde, mpich):
    run = sonde.run([mpich.build("endings.c"), "tidy"])
    assert (run.directory.parent / "own.txt").read_bytes() == b"mine"
    assert (run.calls()["MPI_Barrier"], run.row("summary")["complete"]) == (100, True)


def preloaded(sonde, directory):
    return {"LD_PRELOAD": sonde.library, "SONDE_OUTPUT": directory}


def test_a_detached_thread_works_on_through_exit(sonde, mpich, tmp_path):
    command = [mpich.build("endings.c"), "detached"]
    for number in range(200):
        execute(command, env=preloaded(sonde, tmp_path / str(number)))
    assert sonde.open(tmp_path / "199").calls()["MPI_Barrier"] == 100


def test_a_kill_during_shutdown_leaves_whole_data(sonde, mpich, tmp_path):
    for delay in [int(1.3**step) for step in range(12, 36)]:
        command = [mpich.build("endings.c"), "shutdown", delay]
        execute(command, env=preloaded(sonde, tmp_path / str(delay)), status=None)
        calls = sonde.open(tmp_path / str(delay)).calls()
        assert (calls["MPI_Barrier"], calls["MPI_Finalize"]) == (100, 1)


def test_an_allocator_with_a_lock(sonde, mpich, build, tmp_path):
    allocator = build("locking_allocator.c", "-shared", "-fPIC", name="liballocator.so")
    env = {"LD_PRELOAD": f"{sonde.library} {allocator}", "SONDE_OUTPUT": tmp_path / "run"}
    execute([mpich.build("endings.c"), "children"], env=env)
    assert sonde.open(tmp_path / "run").calls()["MPI_Barrier"] == 100


def test_shells_and_launchers_work_and_are_not_recorded(sonde, mpi, tmp_path):
    env = {"LD_PRELOAD": sonde.library, "LD_BIND_NOW": 1}
    result = execute(["env", *mpi.launch(1, "sh", "-c", "echo fine")], env=env, cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("fine\n", "")
    assert not list(tmp_path.iterdir())


def test_a_job_script_with_two_launches(sonde, mpi):
    launch = shlex.join(mpi.launch(2, mpi.build("endings.c")))
    run = sonde.run(["sh", "-c", f"mkdir out && {launch} && cp -r out copy && {launch}"])
    assert [(row["rank"], row["world"]) for row in run.rows("ranks")] == [
        (0, 0),
        (1, 0),
        (2, 1),
        (3, 1),
    ]
    assert (run.calls()["MPI_Barrier"], run.row("summary")["complete"]) == (400, True)


def test_one_summary_from_inside_the_launcher(sonde, mpi, tmp_path):
    command = mpi.launch(2, sonde.path, "run", "-o", tmp_path / "run", mpi.build("endings.c"))
    assert execute(command).stderr.lower().count("load balance") == 1


def test_a_signal_to_the_group_arrives_once(sonde, tmp_path):
    script = "trap 'echo caught' USR1; echo up; read line; read line; echo done"
    with started([sonde.path, "run", "sh", "-c", script], cwd=tmp_path) as process:
        assert process.stdout.readline() == "up\n"
        os.killpg(process.pid, signal.SIGUSR1)
        assert process.stdout.readline() == "caught\n"
        assert process.communicate("\n\n", timeout=60)[0] == "done\n"
        assert process.returncode == 0


def test_a_missing_directory_is_one_warning(sonde, mpi, tmp_path):
    env = preloaded(sonde, tmp_path / "missing/run")
    assert execute(mpi.launch(2, mpi.build("endings.c")), env=env).stderr.count("sonde:") == 1


@pytest.mark.parametrize("mount", ["ro", "size=4k", "size=12k", "size=40k"])
def test_a_read_only_or_full_disk_is_one_warning_at_most(sonde, mpich, tmp_path, mount):
    launch = shlex.join(mpich.launch(2, mpich.build("endings.c")))
    variables = f"LD_PRELOAD={sonde.library} SONDE_OUTPUT={tmp_path}/run"
    script = f"mount -t tmpfs -o {mount} none {tmp_path} && {variables} {launch}"
    warnings = execute(["unshare", "--map-root-user", "--mount", "sh", "-c", script]).stderr
    assert warnings.count("sonde:") == 1 or (mount == "size=40k" and not warnings)


@pytest.mark.command
@pytest.mark.parametrize("cause", ["missing", "truncated", "not a sonde", "newer"])
def test_damaged_host_file_is_named(sonde, openmpi, cause):
    run = sonde.run(openmpi.launch(1, openmpi.build("endings.c"))).directory
    (file,) = run.glob("*.host")
    data = file.read_bytes()
    file.unlink()
    changed = {"truncated": data[:99], "not a sonde": b"x" * 99, "newer": data[:8] + b"\x63" * 99}
    if cause in changed:
        file.write_bytes(changed[cause])
    result = sonde("report", run, status=None)
    text = " ".join((result.stdout + result.stderr).split())
    assert result.returncode in (0, 1)
    assert file.name in text and cause in text


def test_no_efficiency_is_given_where_a_dead_rank_was_last_seen_early(sonde, mpich):
    run = sonde.run(mpich.launch(2, mpich.build("endings.c"), "asleep"), status=None)
    assert run.row("summary")["parallel_efficiency"] is None
    assert "lower bounds" in " ".join(run.result.stderr.split())
