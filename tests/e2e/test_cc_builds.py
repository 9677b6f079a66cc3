"""sonde cc does not break what build systems ask of a compiler."""

import pytest

from support.processes import execute

SOURCE = """
#include <SCOREP_User.h>
int kept(void) { return 1; }
int dropped(void) { return 1; }
int main(void)
{
    SCOREP_USER_REGION_DEFINE(phase)
    SCOREP_USER_OA_PHASE_BEGIN(phase, "phase", SCOREP_USER_REGION_TYPE_COMMON)
    int difference = kept() - dropped();
    SCOREP_USER_OA_PHASE_END(phase)
    return difference;
}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my app.c").write_text(SOURCE)
    (tmp_path / "rules").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE dropped")
    return tmp_path


def counts(sonde, program):
    rows = sonde.run([program]).rows("functions")
    return {row["name"]: row["calls"] for row in rows if row["calls"]}


@pytest.mark.parametrize("more", ["", "-pipe"])
def test_response_files(sonde, folder, more):
    (folder / "outer").write_text(f"{more} -c\n@inner -o my\\ app.o")
    (folder / "inner").write_text('"my app.c"\r\n')
    assert not sonde("cc", "--filter", "rules", "gcc", "@outer", cwd=folder).stderr
    execute(["gcc", folder / "my app.o", "-o", folder / "app"])
    assert counts(sonde, folder / "app") == {"main": 1, "phase": 1, "kept": 1}


def test_a_wrapper_that_adds_a_pipe(sonde, folder):
    wrapper = folder / "wrapper"
    wrapper.write_text('#!/bin/sh\nexec gcc -pipe "$@"\n')
    wrapper.chmod(0o755)
    sonde("cc", wrapper, "my app.c", "-o", "app", cwd=folder)
    assert counts(sonde, folder / "app") == {"main": 1, "phase": 1, "kept": 1, "dropped": 1}


@pytest.mark.parametrize("language", [[], ["-x", "c-header"]], ids=["by name", "by flag"])
def test_a_precompiled_header(sonde, folder, language):
    (folder / "all.h").write_text("int kept(void);\n")
    assert not sonde("cc", "gcc", *language, "all.h", cwd=folder).stderr
    result = sonde("cc", "gcc", "-H", "-include", "all.h", "-c", "my app.c", cwd=folder)
    assert "! ./all.h.gch" in result.stderr  # GCC's mark for one that it has used.
