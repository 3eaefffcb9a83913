"""The set-up scripts' choices. Alltest itself exercises their installing and building."""

import os
import shutil

import pytest

from harness.programs import ROOT, run

UNSOURCED = {"WM_PROJECT_DIR": "", "FOAMSCOPE_PRIVATE_PREFIX": ""}


def test_a_sourced_openfoam_wins_and_is_not_touched(tmp_path):
    result = run([ROOT / "scripts/setup", "build"], tmp_path,
                 env={"WM_PROJECT_DIR": str(tmp_path), "FOAMSCOPE_STACK": "v2412-mpich"})
    assert result.stderr == f"==> Using your OpenFOAM in {tmp_path}\n"
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_stack_is_named(tmp_path):
    result = run([ROOT / "scripts/with-env", "true"], tmp_path, False,
                 {**UNSOURCED, "FOAMSCOPE_STACK": "v1"})
    assert result.returncode == 2 and "'v1'" in result.stderr


def test_with_env_keeps_the_directory_arguments_and_status(tmp_path):
    result = run([ROOT / "scripts/with-env", "sh", "-c", 'pwd; echo "$0" "$WM_PROJECT_DIR"; exit 5',
                  "a  b"], tmp_path, check=False)
    assert (result.returncode, result.stderr) == (5, "")
    assert result.stdout == f"{tmp_path}\na  b {os.environ['WM_PROJECT_DIR']}\n"


@pytest.mark.parametrize("last_choice, words, asked", [
    (None, "true", "OFF"),
    (None, "xvfb-run -a pvpython x.py", "ON"),
    ("OFF", "cd x;/usr/bin/paraview", "ON"),
    ("OFF", "foamscope report paraview/case docs/paraview.md", None),
    ("ON", "mpirun -n 2 pvbatch x.py", None),
])
def test_with_env_builds_the_plugin_when_paraview_is_first_named(
        tmp_path, last_choice, words, asked):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "Allwmake").write_text('#!/bin/sh\necho "$@"; exit 1\n')
    (tmp_path / "Allwmake").chmod(0o755)
    if last_choice:
        build = tmp_path / "build/v2412-mpich"
        build.mkdir(parents=True)
        (build / ".built").touch()
        (build / "CMakeCache.txt").write_text(f"FOAMSCOPE_PARAVIEW:BOOL={last_choice}\n")
    result = run([tmp_path / "scripts/with-env", "true", words], tmp_path, False,
                 {**UNSOURCED, "FOAMSCOPE_STACK": "v2412-mpich"})
    assert result.stderr.split("PARAVIEW=")[1:] == ([f"{asked}\n"] if asked else [])
