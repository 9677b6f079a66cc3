"""Runs clang-format, clang-tidy, ruff, mypy, tsc and eslint on the project, or the files named."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("src", "include", "tools", "tests", "bench", "examples", "packaging", "web")


def passes(*command: str | Path) -> bool:
    """Runs a check, and shows its output only if it fails."""
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def accelerator_headers(build: Path) -> dict[str, str]:
    """The folder of each model's headers that the build found, by the model's name."""
    pattern = r"^SONDE_(CUDA|CUPTI|NCCL|NVTX)_INCLUDE_DIR:\w+=(/.*)$"
    found = re.findall(pattern, (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    return {**dict(found), "OPENACC": str(build.resolve() / "openacc-headers")}


def standalone_command(source: Path, headers: dict[str, str]) -> dict[str, str]:
    """How to compile a program that CMake does not build: a test's, a benchmark's, an example."""
    package = "ompi" if source.parent.name == "shmem" else "mpich"
    mpi = subprocess.check_output(["pkg-config", "--cflags-only-I", package], text=True)
    flags = [*mpi.replace("-I", "-isystem").split(), f"-I{ROOT}/src", f"-I{ROOT}/include"]
    flags += [f"-idirafter{folder}" for folder in headers.values()]
    command = shlex.join(["cc", *flags, "-c", str(source)])
    return {"directory": str(ROOT), "file": str(source), "command": command}


def tidy(sources: list[Path], build: Path, jobs: int) -> bool:
    # One command for each file: the MPI adapter is built once per MPI, and would be checked so.
    built = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["file"]).resolve(): entry for entry in built}
    headers = accelerator_headers(build)
    if not {"CUPTI", "NCCL", "NVTX"} <= set(headers):
        print("clang-tidy leaves out the files that need the CUDA toolkit and NCCL")
        sources = [file for file in sources if file.parent.name not in ("cuda", "nccl", "nvtx")]
    commands = [known.get(source) or standalone_command(source, headers) for source in sources]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(commands))
        checks = [
            pool.submit(passes, "clang-tidy", "--quiet", "-p", folder, command["file"])
            for command in commands
        ]
    return all(check.result() for check in checks)


def eslint(scripts: list[Path]) -> bool:
    # Debian's eslint finds its own modules only under Debian's node, unless it is told where.
    modules = "NODE_PATH=/usr/share/nodejs"
    return passes("env", modules, "eslint", "--format", "unix", *scripts)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a finished build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--format", action="store_true", help="reformat, and check nothing")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    files = [file.resolve() for file in options.files]
    files = files or sorted(file for folder in FOLDERS for file in (ROOT / folder).rglob("*"))
    native = [file for file in files if file.suffix in (".c", ".h", ".cpp", ".hpp")]
    python = [file for file in files if file.suffix == ".py"]
    scripts = [file for file in files if file.suffix == ".js"]
    untyped = {ROOT / "tests", ROOT / "packaging/spack"}  # The latter's types are Spack's.
    typed = [file for file in python if untyped.isdisjoint(file.parents)]

    def check(subjects: list[Path], *tool: str) -> bool:
        return not subjects or passes(*tool, *subjects)

    ruff, mypy = (sys.executable, "-m", "ruff"), (sys.executable, "-m", "mypy")
    if options.format:
        return not (check(native, "clang-format", "-i") and check(python, *ruff, "format"))
    sources = [file for file in native if file.suffix == ".c"]
    results = {
        "clang-format": check(native, "clang-format", "--dry-run", "--Werror"),
        "ruff format": check(python, *ruff, "format", "--check"),
        "ruff check": check(python, *ruff, "check"),
        "mypy": check(typed, *mypy),
        "tsc": not scripts or passes("tsc", "--project", ROOT / "web"),
        "eslint": not scripts or eslint(scripts),
        "clang-tidy": not sources or tidy(sources, options.build, options.jobs),
    }
    for name, passed in results.items():
        print(f"{name}: {'passed' if passed else 'FAILED'}")
    return not all(results.values())


if __name__ == "__main__":
    sys.exit(main())
