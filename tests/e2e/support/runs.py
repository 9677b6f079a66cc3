"""An installed sonde, and the runs that it makes."""

import json
import os
import tempfile
from pathlib import Path

from support.processes import execute


class Run:
    """A run directory. `result` has the returncode, stdout and stderr of `sonde run`."""

    def __init__(self, sonde, directory, result=None):
        self.sonde = sonde
        self.directory = Path(directory)
        self.result = result
        self._reports = {}

    def text(self, *options, **keywords):
        """What `sonde report` prints with these options."""
        return self.sonde("report", self.directory, *options, **keywords).stdout

    def report(self, view, *options, by=None):
        """A view as parsed JSON, with its warnings. Each is read once and remembered."""
        words = ("--view", view, "--format", "json", *options, *(("--by", by) if by else ()))
        if words not in self._reports:
            self._reports[words] = json.loads(self.text(*words))
        return self._reports[words]

    def rows(self, view, *options, by=None, **fields):
        """The rows of a view whose fields have the given values."""
        rows = self.report(view, *options, by=by)["rows"]
        return [row for row in rows if all(row[key] == value for key, value in fields.items())]

    def row(self, view, *options, by=None, **fields):
        """The one such row."""
        rows = self.rows(view, *options, by=by, **fields)
        assert len(rows) == 1, f"{len(rows)} rows of {view} have {fields}: {rows}"
        return rows[0]

    def calls(self, rank=None):
        """MPI calls by function name, of one rank or of all."""
        where = {} if rank is None else {"by": "rank", "rank": rank}
        return {row["name"]: row["calls"] for row in self.rows("functions", kind="mpi", **where)}


class Sonde:
    """The install under test. Calling it runs the command, with the keywords of `execute`."""

    def __init__(self, prefix, scratch):
        self.prefix = Path(prefix).resolve()
        self.path = self.prefix / "bin/sonde"
        self.library = Path(os.environ.get("SONDE_LIBRARY", self.prefix / "lib/libsonde.so"))
        self.include = self.library.parents[1] / "include"
        self._scratch = scratch

    def __call__(self, *arguments, **keywords):
        return execute([self.path, *arguments], **keywords)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def open(self, directory):
        """A run that was made in some other way."""
        return Run(self, directory)

    def run(self, command, *options, cwd=None, **keywords):
        """Runs `command` under `sonde run OPTIONS`, in a new folder unless `cwd` is given."""
        folder = self.new_folder()
        directory = folder / "run.sonde"
        words = ("run", "-o", directory, *options, "--", *command)
        return Run(self, directory, self(*words, cwd=cwd or folder, **keywords))

    def run_unchanged(self, command, *options, cwd=None, **keywords):
        """As `run`, and checks that output, files and exit status are those without sonde.

        Lines may come in any order, since the ranks' output interleaves. Files are compared
        unless `cwd` is given.
        """
        folder = self.new_folder()
        bare = execute(command, cwd=cwd or folder, **keywords)
        run = self.run(command, *options, cwd=cwd, **keywords)
        assert run.result.returncode == bare.returncode
        assert sorted(run.result.stdout.splitlines()) == sorted(bare.stdout.splitlines())
        assert _files(run.directory.parent) == _files(folder)
        return run


def _files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
