"""On a shared host: who can read a run's files, which links are followed, what is stored."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.processes import TIME_LIMIT_S, execute, started
from support.run_files import host_records

OTHER = 54321  # No account has to exist for a user id.
_ROOT = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]


def as_other(*command, **keywords):
    become = ("setpriv", f"--reuid={OTHER}", f"--regid={OTHER}", "--clear-groups")
    return execute([*_ROOT, *become, *command], cwd="/", **keywords)


@pytest.fixture
def public():
    """A folder like /tmp, in which all users can make files."""
    folder = Path(tempfile.mkdtemp(prefix="sonde-public-"))
    folder.chmod(0o1777)
    yield folder
    execute([*_ROOT, "rm", "-r", "--", folder])


@contextlib.contextmanager
def running(sonde, build, run, *options):
    command = [sonde.path, "run", "-q", "-o", run, *options, build("storage/lonely.c")]
    with started(["sh", "-c", 'umask 0 && exec "$@"', "sh", *command]) as process:
        assert process.stdout.readline()
        yield process
        process.said = process.communicate(timeout=TIME_LIMIT_S)[1]
    assert process.returncode == 7


@pytest.mark.parametrize("storage", ["local", "network"])
def test_live_records_are_private(sonde, build, public, storage):
    with running(sonde, build, public / "run", "--storage", storage, "--spool-dir", public):
        (record,) = public.glob("run/*.live" if storage == "local" else "sonde-*/*.live")
        assert "sonde-run" in as_other("cat", public / "run/manifest").stdout
        assert "Permission denied" in as_other("cat", record, status=1).stderr


def test_the_run_directory_is_not_anothers_link(sonde, build, public):
    target = sonde.new_folder()
    as_other("ln", "-s", target, public / "run")
    said = sonde("run", "-o", public / "run", build("storage/lonely.c"), status=1).stderr
    assert "it is another user's symbolic link" in said
    assert not os.listdir(target)


@pytest.mark.parametrize("suffix", [".host", ".host.tmp", ".0000000000000001.live"])
def test_links_in_the_run_are_not_followed(sonde, build, public, suffix):
    """Each leads to a private file of the kind that its name promises."""
    private = sonde.new_folder() / "run"
    with running(sonde, build, private):
        shutil.copy(next(private.glob("*.live")), private.parent / "record")
    (packed,) = private.glob("*.host")
    target = private.parent / "record" if suffix.endswith(".live") else packed
    content = target.read_bytes()

    with running(sonde, build, public / "run"):
        as_other("ln", "-s", target, public / "run" / (packed.stem + suffix))
    assert target.read_bytes() == content
    ours = public / "run" / packed.name
    assert ours.is_symlink() or not ours.exists() or len(list(host_records(ours))) == 1


@pytest.mark.parametrize("kind", ["link", "folder"])
def test_a_spool_is_not_anothers(sonde, build, public, kind):
    """The spool's name is learnt from a first process, and taken before a second one starts."""
    target = sonde.new_folder()
    program = build("storage/lonely.c")
    options = ("--storage", "network", "--spool-dir", public, "-o", public / "run")
    script = '"$0"; echo between; read -r line; exec "$0"'
    with started([sonde.path, "run", "-q", *options, "sh", "-c", script, program]) as process:
        process.stdout.readline()
        (spool,) = public.glob("sonde-*")
        process.stdin.write("q")
        process.stdin.flush()
        assert process.stdout.readline() == "between\n"
        as_other(*(("ln", "-s", target) if kind == "link" else ("mkdir", "-m", "777")), spool)
        said = process.communicate("\n", timeout=TIME_LIMIT_S)[1]
    assert process.returncode == 7
    assert "it is not a private folder of this user; the program runs on unmeasured" in said
    assert not os.listdir(target if kind == "link" else spool)


def test_only_documented_variables_are_stored(sonde, openmpi):
    secret = "hunter2-correct-horse"
    names = "API_TOKEN SONDE_TOKEN SCOREP_TOKEN OMPI_MCA_token UCX_TOKEN OMP_TOKEN SLURM_JWT"
    planted = dict.fromkeys([*names.split(), "SCOREP_METRIC_TOKEN", "USER"], secret)
    run = sonde.run(
        openmpi.launch(2, openmpi.build("endings.c")),
        *("--trace", "--enable", "memory,nic"),
        env={**planted, "SONDE_SAMPLE_RATE": "1237"},
    )
    stored = [path.read_bytes() for path in run.directory.rglob("*") if path.is_file()]
    stored += [record for path in run.directory.glob("*.host") for record in host_records(path)]
    assert sum(b"setting.sample-rate\x001237" in content for content in stored) >= 2
    assert not any(secret.encode() in content for content in stored)
