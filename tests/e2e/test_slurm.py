"""Jobs under a real Slurm. All are submitted at once, and those that must time out first."""

import shlex

import pytest

from support.processes import ROOT
from support.slurm import NODE, slurm  # noqa: F401

LATE = ["late", "late inside", "late on a network file system"]


@pytest.fixture(scope="module")
def site(sonde):
    """A folder for runs, with the example of a task prolog set up for it."""
    folder = sonde.new_folder()
    text = (ROOT / "examples/task-prolog").read_text().replace("/scratch/sonde", str(folder))
    (folder / "prolog").write_text(text.replace("/opt/sonde/lib/libsonde.so", str(sonde.library)))
    (folder / "prolog").chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def jobs(sonde, openmpi, mpich, slurm, site):  # noqa: F811
    pmix, pmix_app = "srun --mpi=pmix", openmpi.build("cluster/job.c")
    pmi2, pmi2_app = "srun --mpi=pmi2", mpich.build("cluster/job.c")
    run = f"{shlex.quote(str(sonde.path))} run"
    steps = f"{pmix} {pmix_app} && {pmi2} --export=NONE {pmi2_app}"
    network = "--storage network --spool-dir $PWD --checkpoint-interval 1"
    scripts = {
        "late": f"{run} -o run {pmix} {pmix_app} stay",
        "late inside": f"{pmix} {run} -o run {pmix_app} stay",
        "late on a network file system": f"{run} -o run {network} {pmi2} {pmi2_app} stay",
        "outside": f"{run} -o run --sync-time {pmix} {pmix_app}",
        "inside": f"{pmi2} {run} {pmi2_app} && {pmi2} {run} {pmi2_app}",
        "script": f"{run} -o run sh -c {shlex.quote(steps)}",
        "list": f"SLURM_EXPORT_ENV=MINE=listed {run} -o run {pmi2} {pmi2_app}",
        "own launcher": f"{run} -o run {shlex.join(openmpi.launch(2, pmix_app))}",
    }
    submitted = {}
    for name, script in scripts.items():
        submitted[name] = slurm.submit(sonde.new_folder(), script, "--ntasks=2", "--time=5")
    site_steps = (
        f"{pmix} {pmix_app}",
        f"NO_SONDE=1 {pmix} {pmix_app}",
        f"{run} -q -o own {pmix} {pmix_app}",
        "awk 'BEGIN {}' && srun --ntasks=1 awk 'BEGIN {}'",
        f"{pmi2} {pmi2_app}",
    )
    options = ("--ntasks=2", f"--export=ALL,SITE_PROLOG={site}/prolog")
    submitted["site"] = slurm.submit(sonde.new_folder(), " && ".join(site_steps), *options)
    for name in LATE:
        submitted[name].await_output("rank 0")
        submitted[name].await_output("rank 1")
        slurm("scontrol", "update", f"JobId={submitted[name].id}", "EndTime=now+1seconds")
    return submitted


def finished(job, summaries=1):
    assert job.wait() == "COMPLETED", job.text("err")
    assert job.text("err").lower().count("load balance") == summaries, job.text("err")
    return job


@pytest.mark.parametrize("name", ["outside", "list", "own launcher"])
def test_one_step(sonde, jobs, name):
    job = finished(jobs[name])
    run = sonde.open(job.folder / "run")
    assert [(row["rank"], row["host"]) for row in run.rows("ranks")] == [(0, NODE), (1, NODE)]
    assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (20, True)
    assert (run.row("functions", name="MPI_Allreduce").get("sync_s") is not None) == (
        name == "outside"
    )
    assert job.text("out").count(f"sum 1 mine {'listed' if name == 'list' else 'unset'}") == 2


def test_each_step_is_a_run_of_its_own_with_sonde_inside(sonde, jobs):
    runs = [sonde.open(path) for path in finished(jobs["inside"], 2).folder.glob("*.sonde")]
    assert [(run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) for run in runs] == [
        (20, True),
        (20, True),
    ]


def test_the_steps_of_a_script_are_worlds_of_one_run(sonde, jobs):
    run = sonde.open(finished(jobs["script"]).folder / "run")
    assert [row["world"] for row in run.rows("ranks")] == [0, 0, 1, 1]
    assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (40, True)


def test_a_site_measures_parallel_steps_unasked(sonde, jobs, site):
    job = finished(jobs["site"], 0)
    assert job.text("err") == "" and job.text("out").count("sum 1") == 8
    runs = sorted(site.glob("*/*"))
    assert [run.name for run in runs] == [f"{job.id}.0.sonde", f"{job.id}.4.sonde"]
    assert runs[0].parent.stat().st_mode & 0o777 == 0o700
    for run in map(sonde.open, [*runs, job.folder / "own"]):
        assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (20, True)


@pytest.mark.parametrize("name", LATE)
def test_a_job_that_meets_its_time_limit(sonde, jobs, name):
    """Slurm looks at time limits every 30 s, which this test mostly sleeps through."""
    assert jobs[name].wait() == "TIMEOUT"
    run = sonde.open(jobs[name].folder / "run")
    assert (run.calls()["MPI_Allreduce"], run.row("summary")["complete"]) == (20, False)
    assert [row["state"] for row in run.rows("ranks")] == ["died", "died"]
    assert "incomplete" in jobs[name].text("err").lower()
