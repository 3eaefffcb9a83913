"""The analyzer on a machine without OpenFOAM and MPI, and the CMake package that it installs."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness.outsider import OPENFOAM
from harness.programs import ROOT, run

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(mine CXX)
find_package(foamscope 0.1 REQUIRED ${PARTS})
add_executable(mine mine.cpp)
target_link_libraries(mine PRIVATE foamscope::scope)
add_custom_target(version ALL foamscope::foamscope --version)
"""


@pytest.fixture(scope="module")
def laptop(new_user, clone, build_in):
    user = new_user("laptop")
    checkout = clone(user)
    headers = run(["mpicc", "-M", "-include", "mpi.h", "-x", "c", "/dev/null"], ROOT).stdout.split()
    header = next(Path(word) for word in headers if word.endswith("/mpi.h"))
    hide = (f"mount --bind /dev/null {shlex.quote(str(header))}\n"
            f"mount -t tmpfs none {shlex.quote(str(OPENFOAM))}")
    # These are the include folders that Allwmake has, which ccache looks at.
    same = ":".join(os.environ["CPLUS_INCLUDE_PATH"].split(":")[:2])
    build_in(user, checkout, """
        unset ${!WM_*} ${!FOAM_*} LD_LIBRARY_PATH; PATH=/usr/bin:/bin
        cmake --preset analyzer -DFOAMSCOPE_STRICT=ON -DFOAMSCOPE_PARAVIEW=OFF
        cmake --build build/analyzer
        cmake --install build/analyzer --prefix "$HOME/the analyzer"
        cp cli/tests/fixtures/v1/pitzDaily.* ~""", {"CPLUS_INCLUDE_PATH": same}, as_root=hide)
    shutil.rmtree(checkout)
    return user


def test_it_reads_a_capture_and_links_neither(laptop):
    report = json.loads(laptop.run("the*/bin/foamscope report --json pitzDaily.fscope").stdout)
    stored = json.loads((laptop.home / "pitzDaily.json").read_text())
    assert report["time"] == pytest.approx(stored["time"])
    linked = laptop.run("ldd the*/bin/foamscope").stdout
    assert "libzstd" in linked and "libmpi" not in linked and "libOpenFOAM" not in linked


def test_its_cmake_package_gives_what_it_has_and_refuses_the_rest(laptop, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "mine.cpp").write_text(
        '#include <foamscope/scope.h>\nint main() { FOAMSCOPE_SCOPE("mine"); }\n')
    clean = {"CPLUS_INCLUDE_PATH": str(tmp_path / "nothing")}
    configure = ["cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON",
                 f"-DCMAKE_PREFIX_PATH={laptop.home}/the analyzer"]
    run(configure, tmp_path, env=clean)
    assert "foamscope 0." in run(["cmake", "--build", "build"], tmp_path, env=clean).stdout
    refusal = run([*configure, "-DPARTS=particles"], tmp_path, False, clean)
    assert refusal.returncode != 0 and "no component 'particles'" in refusal.stderr
