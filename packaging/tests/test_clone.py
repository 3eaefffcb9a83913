"""One clone is built, installed in four ways and deleted. Then the installations are used."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.cases import MONITOR
from harness.outsider import OPENFOAM
from harness.programs import ROOT, run

ALLWMAKE = "./Allwmake -DFOAMSCOPE_STRICT=ON"
INCLUDE = "#includeFunc foamScope"

# Stands in for micromamba, with a copy of the system's zstd.
FETCHER = """#!/bin/sh -e
echo "$@" >"$HOME/fetched"
mkdir -p "$5/lib/pkgconfig"
cp -a {libraries}/libzstd.so* "$5/lib"
printf 'Name: zstd\\nDescription:\\nVersion: 1.5\\nLibs: -L%s -lzstd\\n' "$5/lib" \
    >"$5/lib/pkgconfig/libzstd.pc"
"""


def without_zstd(folder):
    (known := folder / "pkgconfig").mkdir()
    places = run(["pkg-config", "--variable=pc_path", "pkg-config"], folder).stdout.strip()
    for place in places.split(":"):
        for file in Path(place).glob("*.pc"):
            if file.name != "libzstd.pc":
                shutil.copy(file, known)
    library = Path(run(["cc", "-print-file-name=libzstd.so"], folder).stdout)
    (fetcher := folder / "micromamba").write_text(FETCHER.format(libraries=library.parent))
    fetcher.chmod(0o755)
    return {"PKG_CONFIG_LIBDIR": known, "MAMBA_EXE": fetcher, "FOAMSCOPE_PACKAGES_FROM": "conda"}


def user_folders(appbin, libbin):
    """What OpenFOAM's etc/bashrc does with them."""
    return (f'export FOAM_USER_APPBIN="$HOME/{appbin}" FOAM_USER_LIBBIN="$HOME/{libbin}"; '
            'PATH=$FOAM_USER_APPBIN:$PATH LD_LIBRARY_PATH=$FOAM_USER_LIBBIN:$LD_LIBRARY_PATH; ')


USUAL = user_folders("my foam/linux64/bin", "my foam/linux64/lib")
APART = user_folders("programs", "some libraries/foam")
CONDA = "export FOAM_USER_APPBIN=$WM_PROJECT_DIR/bin FOAM_USER_LIBBIN=$WM_PROJECT_DIR/lib; "
PREFIX = 'source "$HOME/a prefix/share/foamscope/bashrc"'


@pytest.fixture(scope="module")
def installed(outside, new_user, clone, build_in):
    user = new_user("cloner")
    checkout = clone(user)
    env = {**without_zstd(outside), "WM_PROJECT_USER_DIR": user.home / "conda"}
    said = {}

    def allwmake(name, script):
        said[name] = build_in(user, checkout, script, env).stderr

    allwmake("prefix", f'{ALLWMAKE} -j 2 -prefix "$HOME/a prefix"')
    after_prefix = sorted(path.name for path in user.home.iterdir())
    allwmake("usual", USUAL + ALLWMAKE)
    allwmake("apart", APART + ALLWMAKE)
    allwmake("conda", CONDA + ALLWMAKE)

    # As if an older version had had one file and another MPI the other, and a job were running.
    prefix = user.home / "a prefix"
    with open(prefix / "share/foamscope/installed-files", "a") as listing:
        for file in (prefix / "lib/libold.so", prefix / "lib/foamscope/other"):
            file.touch()
            print(file, file=listing)
    os.link(prefix / "lib/libfoamScope.so", outside / "in use")
    allwmake("again", f'FOAM_MODULE_PREFIX="$HOME/a prefix" {ALLWMAKE} -j2')

    shutil.rmtree(checkout)
    return SimpleNamespace(user=user, said=said, after_prefix=after_prefix, prefix=prefix)


def test_in_the_user_folders_nothing_needs_setting(installed, check_case):
    assert "source" not in installed.said["usual"].split("==> Installed")[1]
    assert installed.said["usual"].endswith(f"{INCLUDE}\n")
    check_case(installed.user, INCLUDE, USUAL)


def test_the_parts_find_each_other_when_those_folders_are_apart(installed, check_case, check_parts):
    check_case(installed.user, INCLUDE, APART)
    check_parts(installed.user, APART)


def test_user_folders_inside_openfoam_are_passed_over(installed):
    advice = installed.said["conda"].split("OpenFOAM's own: ")[1].splitlines()[0]
    found = installed.user.run(f"{advice}; command -v foamscope").stdout
    assert found.startswith(f"{installed.user.home}/conda/platforms/")
    assert not (OPENFOAM / "bin/foamscope").exists()


def test_a_prefix_holds_everything_and_has_a_file_to_source(installed, check_case):
    assert installed.after_prefix == ["a prefix", "clone", "fetched"]
    # OpenFOAM cannot search a folder with a space for the dictionary.
    assert installed.said["prefix"].endswith(f"{MONITOR}\n")
    check_case(installed.user, MONITOR, PREFIX)


def test_only_the_missing_library_is_fetched_and_it_comes_along(installed):
    assert (installed.user.home / "fetched").read_text().split("conda-forge ")[1] == "zstd\n"
    assert [name for name, said in installed.said.items() if "conda-forge" in said] == ["prefix"]
    binaries = [path for path in installed.prefix.rglob("*") if path.is_file()
                and "foamscope-libraries" not in path.parts
                and path.read_bytes().startswith(b"\x7fELF")]
    users = set()
    for binary in binaries:
        # What it needs itself, as opposed to through OpenFOAM or MPI.
        if "libzstd" in run(["readelf", "-d", binary], ROOT).stdout:
            line, = (line for line in run(["ldd", binary], ROOT).stdout.splitlines()
                     if "libzstd" in line)
            assert f"=> {installed.prefix}/" in line
            users.add(binary.name)
    assert {"foamscope", "libfoamScope.so", "libfoamscope-preload.so"} <= users


def test_a_reinstall_replaces_files_and_drops_those_that_are_gone(installed, outside):
    assert not (installed.prefix / "lib/libfoamScope.so").samefile(outside / "in use")
    assert not (installed.prefix / "lib/libold.so").exists()
    assert (installed.prefix / "lib/foamscope/other").exists()


def test_uninstalling_leaves_the_users_own_files_and_nothing_else(installed):
    user = installed.user
    copy = user.run('cp -r "a prefix" copy; copy/share/foamscope/uninstall', check=False)
    assert copy.returncode == 2 and (installed.prefix / "bin/foamscope").exists()
    user.run("rm -r copy fetched; touch programs/mine\n"
             "for script in conda/*/*/share/foamscope/uninstall; do $script; done\n"
             "'some libraries/foam/foamscope-files/share/foamscope/uninstall'")
    assert list(user.home.glob(".OpenFOAM/**/foamScope")), "the dictionary of the one that remains"
    user.run("'my foam/linux64/share/foamscope/uninstall'")
    run([ROOT / "Allwmake", "-uninstall", "-prefix=a prefix"], user.home)
    assert sorted(user.home.rglob("*")) == [user.home / "programs", user.home / "programs/mine"]
