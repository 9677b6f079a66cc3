"""Every thread is followed, its real waits are timed, and its locks behave as without sonde."""

import json
import platform

import pytest

from support.processes import ROOT, execute


@pytest.fixture(scope="module")
def locks(sonde, build):
    return lambda case, *options: sonde.run([build("threads/locks.c"), case], *options)


def thread_calls(run):
    return {row["name"]: row["calls"] for row in run.rows("functions", kind="thread")}


def made(threads):
    return {"pthread_create": threads, "pthread_join": threads}


def test_each_wait_is_timed_on_its_path(locks):
    run = locks("contended")
    waits = [
        *("pthread_mutex_lock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "mtx_lock"),
        *("pthread_cond_wait", "cnd_wait", "sem_wait", "pthread_barrier_wait"),
    ]
    assert thread_calls(run) == {**made(1), **dict.fromkeys(waits, 1), "pthread_barrier_wait": 2}
    times = [run.row("paths", path=["contend", name])["time_s"] for name in waits]
    assert min(times) >= 0.0499
    assert sum(times) <= run.row("summary")["wall_s"]


def test_timed_forms(locks):
    run = locks("timeouts")
    waits = [
        *(f"pthread_mutex_{form}lock" for form in ("timed", "clock")),
        *(f"pthread_rwlock_{form}lock" for form in ("timedrd", "timedwr", "clockrd", "clockwr")),
        *(f"{kind}_{form}wait" for kind in ("pthread_cond", "sem") for form in ("timed", "clock")),
        *("mtx_timedlock", "cnd_timedwait", "pthread_timedjoin_np", "pthread_clockjoin_np"),
    ]
    assert thread_calls(run) == {**made(1), **dict.fromkeys(waits, 1), "pthread_create": 2}


def test_free_locks_are_no_waits(locks):
    assert thread_calls(locks("uncontended")) == made(1)


def test_special_mutexes_and_errors_are_as_without_sonde(sonde, build):
    run = sonde.run_unchanged([build("threads/locks.c"), "errors"])
    assert run.result.stdout == "passed\n"


def test_a_cancelled_wait_counts(locks):
    row = locks("cancelled").row("paths", path=["wait_until_cancelled", "pthread_cond_wait"])
    assert row["calls"] == 1 and row["time_s"] >= 0.0499


def test_a_call_after_a_longjmp_has_the_right_parent(locks):
    row = locks("jumped").row("paths", name="sem_timedwait")
    assert row["path"] == ["jump_and_exit", "later_wait", "sem_timedwait"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has two generations")
def test_old_condition_variables_still_wake(locks):
    assert thread_calls(locks("old-condition")) == made(1)


def test_c11_threads_are_followed(locks):
    run = locks("c11")
    assert thread_calls(run) == {"thrd_create": 1, "thrd_join": 1}
    assert run.row("functions", name="c11_thread")["time_s"] > 0.15


def test_threads_made_before_sondes_constructor_are_followed(sonde, build):
    library = build("threads/early.c", "-shared", "-fPIC", name="libearly.so")
    run = sonde.run([build("threads/locks.c", "-Wl,--no-as-needed", library), "uncontended"])
    assert thread_calls(run) == made(2)
    assert run.row("functions", name="early_thread")["time_s"] > 0.15


def test_thousands_of_threads_have_exact_totals_in_bounded_memory(locks):
    assert thread_calls(locks("many")) == {**made(5100), "pthread_barrier_wait": 5100}


@pytest.mark.parametrize("options", [("--disable", "sampling"), ("--trace",)], ids=str)
def test_waits_do_not_depend_on_other_features(locks, options):
    assert thread_calls(locks("c11", *options)) == {"thrd_create": 1, "thrd_join": 1}


def test_threads_are_sampled_without_their_waits(locks):
    run = locks("c11", "--disable", "threads")
    assert thread_calls(run) == {}
    assert run.row("functions", name="c11_thread")["time_s"] > 0.15


def test_detached_threads_work_on_through_exit(sonde, build, tmp_path):
    for number in range(200):
        env = {
            "LD_PRELOAD": sonde.library,
            "SONDE_OUTPUT": tmp_path / str(number),
            "SONDE_SAMPLE_RATE": 10000,
        }
        assert execute([build("threads/locks.c"), "detached"], env=env).stdout == "passed\n"


@pytest.fixture(scope="module")
def steered(sonde, openmpi):
    headers = [ROOT / f"src/record/{name}.h" for name in ("format", "format_sample")]
    flags = ["-I", ROOT / "src", *(word for header in headers for word in ("-include", header))]
    program = openmpi.build("threads/lives.c", "-D_GNU_SOURCE", *flags)
    return sonde.run(openmpi.launch(1, program), "--pcontrol", "recording")


def lives(run, role=None):
    rows = map(json.loads, run.result.stdout.splitlines())
    return [row for row in rows if row["role"] == role or (not role and "of_mpi" in row)]


def test_lives_leave_out_pauses_and_what_came_before_a_reset(steered):
    (clocks,), (main,), (sleeper,) = (lives(steered, r) for r in ("clocks", "main", "sleeper"))
    assert main["ms"] == sleeper["ms"] == pytest.approx(clocks["ms"], abs=100)
    assert 60 <= main["cpu_ms"] < 200
    assert sleeper["cpu_ms"] < 1
    assert sleeper["cpus"] == 1


def test_reused_slots_add_up_their_threads(steered):
    short = [life for life in lives(steered, "other") if not life["of_mpi"]]
    assert len(lives(steered)) == 64
    assert 200 <= sum(life["cpu_ms"] for life in short) < 300
    assert sum(life["ms"] for life in short) >= 199
    assert sum(life["cpu_ms"] for life in lives(steered)) <= lives(steered, "clocks")[0]["cpu_ms"]


def test_what_happens_inside_an_mpi_call_is_the_librarys(steered):
    marks = [lives(steered, role)[0]["of_mpi"] for role in ("main", "sleeper", "made-in-call")]
    assert marks == [0, 0, 1]
    assert thread_calls(steered) == made(100)
