"""What Allwmake and CMake decide or refuse before anything is compiled."""

import os
import shutil

import pytest

from harness.outsider import OPENFOAM
from harness.programs import ROOT, run

SOURCED = {"FOAMSCOPE_PRIVATE_PREFIX": ""}

two_mpis = pytest.mark.skipif(
    not (OPENFOAM / "lib/mpich-3.3").exists() or not shutil.which("mpicc.openmpi"),
    reason="the real mismatch takes conda-forge's OpenFOAM and Debian's Open MPI")


@pytest.mark.parametrize("arguments, words", [
    (["-prefix"], "-prefix needs a directory"),
    (["-prefix=openfoam"], "never installs into OpenFOAM"),
    ([f"-prefix={OPENFOAM}/site"], "is inside OpenFOAM"),
    (["-prefix", "a:b"], "colon"),
    (["-prefix", "/dev/null/x"], "/dev/null is not a directory"),
    (["-uninstall", "-prefix=empty"], "has installed nothing in"),
    (["-j0"], "jobs is '0'"),
    (["-frobnicate"], "unknown argument '-frobnicate'"),
])
def test_mistakes_are_refused_before_the_build(tmp_path, arguments, words):
    result = run([ROOT / "Allwmake", *arguments], tmp_path, False, SOURCED)
    assert result.returncode == 2 and words in result.stderr and "==>" not in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def scripts(tmp_path):
    """A checkout without sources, and a PATH whose first folder is the test's."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "Allwmake", tmp_path)
    (tmp_path / "bin").mkdir()

    def call(command, programs, **env):
        for name, script in programs.items():
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        return run(command, tmp_path, False, {
            **SOURCED, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": str(tmp_path),
            "WM_PROJECT_USER_DIR": "", **env})
    return call


def test_one_message_names_all_that_is_missing_and_sudo_is_not_tried(scripts, tmp_path):
    result = scripts(
        ["./Allwmake"], {"cmake": "echo cmake version 3.9.1", "sudo": "touch ~/asked",
                         "apt-get": "exit 100", "micromamba": "exit 1"},
        PKG_CONFIG_LIBDIR="/nonexistent", PKG_CONFIG_PATH="", MAMBA_EXE="micromamba")
    message = result.stderr.split("foamscope: ")[1]
    assert result.returncode == 2 and not (tmp_path / "asked").exists()
    for name in ("cmake>=3.21", "libzstd", "CLI11", "fmt>=9", "hwloc>=2.1", "libexpat1-dev"):
        assert name in message
    assert "papi" not in message and "compiler" not in message


def test_the_compiler_is_wmakes_and_with_env_only_builds(scripts, tmp_path):
    programs = {
        "wmake": 'case $1 in -show-c) echo clang ;; *) echo clang++ -std=c++17 ;; esac',
        "cmake": 'case $1 in --version) echo cmake version 4.0.0 ;; '
                 '--build) mkdir -p "$2" ;; *) echo "$1 $CC $CXX" >>~/calls ;; esac'}
    assert scripts(["scripts/with-env", "true"], programs, CC="", CXX="").returncode == 0
    assert (tmp_path / "calls").read_text() == "--preset clang clang++\n"
    refusal = scripts(["./Allwmake"], programs, CXX="false")
    assert refusal.returncode == 2 and "C++20 compiler, such as GCC 12: 'false'" in refusal.stderr


def test_an_install_without_the_function_object_says_so_and_can_be_removed(scripts, tmp_path):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    programs = {"cmake": 'case $1 in --version) echo cmake version 4.0.0 ;; --build) mkdir -p "$2" '
                         ';; --install) mkdir -p "$4/bin" "$4/share/foamscope"; '
                         'touch "$4/bin/foamscope" ;; esac'}
    result = scripts(["./Allwmake"], programs)
    assert result.returncode == 0 and "foamscope run -- SOLVER" in result.stderr
    assert list(tmp_path.glob("OpenFOAM/**/bin/foamscope"))
    assert scripts(["./Allwmake", "-uninstall"], {}).returncode == 0
    assert not (tmp_path / "OpenFOAM").exists() and not (tmp_path / ".OpenFOAM").exists()


@two_mpis
def test_the_mpirun_for_condas_openfoam_suits_other_programs_and_steps_aside(scripts, tmp_path):
    (prefix := tmp_path / "conda").mkdir()
    for folder in "bin", "etc":
        (prefix / folder).symlink_to(OPENFOAM / folder)
    (prefix / "lib").mkdir()
    for entry in (OPENFOAM / "lib").iterdir():
        if entry.name != "sys-mpich":
            (prefix / "lib" / entry.name).symlink_to(entry)
    assert scripts(["scripts/setup", "build"], {}, WM_PROJECT_DIR=str(prefix)).returncode == 0
    launcher, = tmp_path.glob("build/user-*/bin/mpirun")
    result = scripts([launcher, "-n", "1", "foamscope", "--version"], {},
                     WM_PROJECT_DIR=str(prefix))
    assert result.stdout.startswith("foamscope 0.")
    other = scripts(["mpirun"], {"mpirun": "echo the next"}, WM_PROJECT_DIR="",
                    PATH=f"{launcher.parent}:{tmp_path}/bin:/usr/bin:/bin")
    assert other.stdout == "the next\n"


@pytest.fixture
def match(tmp_path):
    """Configures MatchMpi.cmake alone, with that folder's Pstream in the place that solvers use."""
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(match C)\n"
        f'include("{ROOT}/cmake/MatchMpi.cmake")\nfind_package(MPI REQUIRED)\n'
        'message(NOTICE "chose ${MPI_C_LIBRARIES}")\n')
    (tmp_path / "none").mkdir()

    def configure(pstream, first_on_path, *settings):
        script = ('[ ! -d "$1" ] || mount --bind "$0" "$1"; shift; '
                  'exec cmake -G Ninja -B build "$@"')
        return run(["unshare", "--map-root-user", "--mount", "sh", "-ec", script, pstream,
                    OPENFOAM / "lib/sys-mpich", *settings], tmp_path, False,
                   {"PATH": f"{first_on_path}:{os.environ['PATH']}"})
    return configure


@two_mpis
@pytest.mark.parametrize("pstream", [OPENFOAM / "lib/mpich-3.3", "none"],
                         ids=["mended", "as packaged"])
def test_openfoams_mpich_wins_over_the_open_mpi_that_is_first_on_path(match, pstream):
    assert f"chose {OPENFOAM}/lib/libmpi.so" in match(pstream, "/usr/bin").stderr


@two_mpis
def test_a_named_mpicc_of_another_mpi_is_refused_with_both_libraries(match):
    result = match(OPENFOAM / "lib/mpich-3.3", "/usr/bin", "-DMPI_C_COMPILER=mpicc.openmpi")
    assert result.returncode != 0
    for words in ("No mpicc matches", "libPstream.so links", "libmpi.so.12", "libmpi.so.40"):
        assert words in result.stderr
