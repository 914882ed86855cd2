import pathlib

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class Mpidoctor(CMakePackage):
    """Finds faults in an MPI stack before a job does, and settings that cure them."""

    # The checkout that holds this recipe.
    git = pathlib.Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("ucx", default=False, description="Ask UCX for its memory domains")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cjson")
    depends_on("pcre2")

    # Only headers: the libraries of the stack under test are loaded at run time. Nor is there an
    # MPI here, as one installation serves them all.
    depends_on("hwloc@2", type="build")
    depends_on("ucx", type="build", when="+ucx")

    def cmake_args(self):
        args = [
            self.define("BUILD_TESTING", False),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_MPI", True),
        ]
        if self.spec.satisfies("+ucx"):
            args.append(self.define("MPIDOCTOR_UCX_INCLUDE_DIR", self.spec["ucx"].prefix.include))
        return args
