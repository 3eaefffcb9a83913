"""A function object that does not suit the solver is refused, and the run goes on."""

import os
import shutil

import pytest

import checks
from harness.cases import MONITOR
from harness.programs import ROOT, built, report, run

STACKS = ["v1912-openmpi", "v2412-mpich", "v2412-openmpi"]


def installed(folder, *libs):
    """A folder with the loader of the first build, and the function objects of all."""
    for lib in libs:
        shutil.copytree(lib / "foamscope", folder / "foamscope", dirs_exist_ok=True)
    shutil.copy(libs[0] / "libfoamScope.so", folder)
    return folder


def lib_of(stack):
    return ROOT / "build" / stack / "lib"


def name_of(stack):
    return stack.replace("-", "-DPInt32-")


def solve(case, folder, stack=None, entry=MONITOR):
    """Runs the case with the libraries in `folder` first on the path, to its end."""
    case.add_functions(entry)
    command = ["sh", "-c", 'LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH exec "$@"', folder,
               *case.command()]
    if stack:
        command = ["env", f"FOAMSCOPE_STACK={stack}", ROOT / "scripts/with-env", *command]
    result = run(command, case.path)
    assert len(checks.logged_steps(result.stdout)) == 10 and "\nEnd\n" in result.stdout
    return result


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_build_for_other_labels(short_case, tmp_path, ranks):
    """Only the folder's name is that of such a build, and the loader goes by no more."""
    folder = installed(tmp_path / "with space", built("lib"))
    (build,) = (folder / "foamscope").iterdir()
    other = build.rename(build.with_name(build.name.replace("Int", "Int1")))
    case = short_case("cavity", ranks)
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve()
    case.add_functions("errors strict;")
    (warning,) = checks.warnings(solve(case, folder, entry="#includeFunc foamScope"))
    assert f"is OpenFOAM {build.name}, " in warning and f"built for {other.name}. " in warning
    assert "./Allwmake" in warning and not case.captures.exists()
    checks.assert_same_files(case, plain, before)


def test_a_damaged_build(short_case, tmp_path):
    folder = installed(tmp_path / "lib", built("lib"))
    (library,) = folder.glob("foamscope/*/libfoamScope.so")
    os.truncate(library, 10)
    (warning,) = checks.warnings(solve(short_case("cavity", 2), folder))
    assert f"does not load: {library}" in warning


def test_the_loader_links_neither_openfoam_nor_mpi(tmp_path):
    needs = run(["ldd", built("lib/libfoamScope.so")], tmp_path).stdout
    assert "libc.so" in needs and "libOpenFOAM" not in needs and "libmpi" not in needs


@pytest.mark.all_stacks
@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("solver, library", [("v1912-openmpi", "v2412-openmpi"),
                                             ("v2412-openmpi", "v1912-openmpi")])
def test_another_release(short_case, tmp_path, ranks, solver, library):
    case = short_case("cavity", ranks)
    (warning,) = checks.warnings(solve(case, installed(tmp_path / "lib", lib_of(library)), solver))
    assert f"is OpenFOAM {name_of(solver)}, " in warning
    assert f"built for {name_of(library)}. " in warning and not case.captures.exists()


@pytest.mark.all_stacks
@pytest.mark.parametrize("solver, mpi, library", [("v2412-openmpi", "Open MPI", "v2412-mpich"),
                                                  ("v2412-mpich", "MPICH", "v2412-openmpi")])
def test_another_mpi_records_only_serial_runs(short_case, tmp_path, solver, mpi, library):
    folder = installed(tmp_path / "lib", lib_of(library))
    (warning,) = checks.warnings(solve(short_case("cavity", 2), folder, solver))
    assert f"uses {mpi}" in warning and name_of(library) in warning and "./Allwmake" in warning
    serial = short_case("cavity", folder="serial")
    log = solve(serial, folder, solver).stdout
    checks.assert_matches_log(report(serial.path), log)


@pytest.mark.all_stacks
@pytest.mark.parametrize("solver", STACKS)
def test_builds_side_by_side(short_case, tmp_path, solver):
    case = short_case("cavity", 2)
    result = solve(case, installed(tmp_path / "lib", *map(lib_of, STACKS)), solver)
    found = report(case.path)
    checks.assert_matches_log(found, result.stdout)
    assert checks.warnings(result) == [] and found["time"]["mpi_s"] > 0
    assert found["run"]["versions"]["openfoam"] == solver[:5]
