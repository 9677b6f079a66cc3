"""Score-P's variables and filter files, as `sonde run` takes them."""

import pytest

from support.cubes import Cube
from support.processes import execute

pytestmark = pytest.mark.command

FILTER = "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE small\nSCOREP_REGION_NAMES_END\n"


@pytest.fixture(scope="module")
def program(build, tmp_path_factory):
    source = tmp_path_factory.mktemp("source") / "empty.c"
    source.write_text("int main(void) { return 0; }\n")
    return [build(source)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# a\r\nSCOREP_REGION_NAMES_BEGIN\r\nf".encode("utf-16"), "a b:3: expected EXCLUDE or"),
        (b"\x7fELF\0\0\0", "cannot read a b: it is not text"),
        (None, "cannot read a b: No such file"),
    ],
)
def test_a_bad_filter_is_refused_before_the_start(sonde, tmp_path, content, cause):
    if content:
        (tmp_path / "a b").write_bytes(content)
    for options, env in (["--filter", "a b"], {}), ([], {"SCOREP_FILTERING_FILE": "a b"}):
        result = sonde("run", *options, "touch", "ran", cwd=tmp_path, env=env, status=2)
        assert cause in result.stderr
        assert {path.name for path in tmp_path.iterdir()} <= {"a b"}


def test_relative_files_survive_a_change_of_directory(sonde, tmp_path):
    (tmp_path / "a b").write_text(FILTER)
    (tmp_path / "chosen").write_text("step 1:2\n")
    script = ["sh", "-c", 'cd / && cat "$SONDE_FILTER" "$SONDE_SELECTION"']
    env = {"SCOREP_SELECTIVE_CONFIG_FILE": "chosen"}
    run = sonde.run(script, "--filter", "a b", cwd=tmp_path, env=env)
    assert run.result.stdout == FILTER + "step 1:2\n"


def test_settings_without_a_meaning_get_one_note(sonde, program):
    names = ("TOTAL_MEMORY", "PROFILING_MAX_CALLPATH_DEPTH", "ENABLE_TRACING", "ROOT", "METRIC_X")
    run = sonde.run(program, "--quiet", env={f"SCOREP_{name}": "0" for name in names})
    (note,) = run.result.stderr.splitlines()
    assert note.endswith("have no meaning here")
    assert [name in note for name in names] == [True, True, False, False, False]


def test_an_earlier_experiment_is_never_lost(sonde, program, tmp_path):
    (tmp_path / "f").write_text(FILTER)
    env = {"SCOREP_EXPERIMENT_DIRECTORY": "out/", "SCOREP_FILTERING_FILE": "f"}
    sonde.run(program, cwd=tmp_path, env=env)
    assert (tmp_path / "out/scorep.filter").read_text() == FILTER
    (tmp_path / "out/notes").write_text("mine")
    sonde.run(program, cwd=tmp_path, env=env | {"SCOREP_PROFILING_BASE_NAME": "second"})
    (earlier,) = tmp_path.glob("out-*")
    assert {"notes", "profile.cubex"} < {path.name for path in earlier.iterdir()}
    assert [path.name for path in tmp_path.glob("out/*.cubex")] == ["second.cubex"]

    env["SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY"] = "false"
    assert (
        "holds an experiment" in sonde.run(program, cwd=tmp_path, env=env, status=1).result.stderr
    )

    sonde.run(program, cwd=earlier, env={"SCOREP_EXPERIMENT_DIRECTORY": "."})
    assert len(list(earlier.glob("scorep-*/profile.cubex"))) == 1


def test_an_impossible_experiment_is_refused_before_the_start(sonde, program):
    run = sonde.run(program, env={"SCOREP_EXPERIMENT_DIRECTORY": "absent/out"}, status=1)
    assert "cannot use absent/out as the experiment directory" in run.result.stderr
    assert not run.directory.exists()


def test_a_plain_preload_leaves_an_experiment(sonde, program, tmp_path):
    env = {"LD_PRELOAD": str(sonde.library), "SCOREP_EXPERIMENT_DIRECTORY": "out"}
    execute(program, cwd=tmp_path, env=env | {"SONDE_DISABLE": "sampling"})
    (run,) = tmp_path.glob("*.sonde")
    wall = sonde.open(run).row("summary")["wall_s"]
    assert Cube(tmp_path / "out/profile.cubex").values["time"] == {(0, 0, ()): pytest.approx(wall)}
