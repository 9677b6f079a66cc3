"""sonde's package for Spack. docs/install.md says how to add it to a repository."""

# ruff: noqa: F403, F405
import os

from spack.package import *

if "CMakePackage" not in globals():  # From Spack 1.0 on, build systems come with the packages.
    from spack_repo.builtin.build_systems.cmake import CMakePackage


class Sonde(CMakePackage):
    """Shows where the time of a parallel program goes. It measures unmodified MPI, OpenMP and
    threaded programs with whole call paths."""

    # The tarball of `make dist`, in the folder where Spack is run or in a mirror.
    url = f"file://{os.getcwd()}/sonde-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.1.0")

    variant("mpi", default=True, description="Measure MPI calls")
    variant("otf2", default=True, description="Export traces to OTF2")
    variant("sqlite", default=True, description="Export runs to SQLite")
    variant("papi", default=False, description="Accept PAPI's names of events")
    variant("ucx", default=False, description="Measure UCX's transports")
    variant("cuda", default=False, description="Measure CUDA and NVTX")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.8:", type=("build", "run"))
    depends_on("elfutils")
    depends_on("libiberty+pic")  # It is linked into a position-independent executable.
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("mpi", when="+mpi")
    depends_on("otf2@3", when="+otf2")
    depends_on("sqlite", when="+sqlite")
    depends_on("papi", when="+papi")
    depends_on("ucx", when="+ucx")
    depends_on("cuda", when="+cuda")

    def cmake_args(self) -> "list[str]":
        arguments = [
            self.define_from_variant("SONDE_OTF2", "otf2"),
            self.define_from_variant("SONDE_SQLITE", "sqlite"),
        ]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("SONDE_MPI_COMPILERS", self.spec["mpi"].mpicc))
        return arguments

    def setup_run_environment(self, env: "EnvironmentModifications") -> None:
        env.prepend_path("PYTHONPATH", self.prefix.lib.sonde.python)
