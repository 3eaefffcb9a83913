"""The set-up scripts' choices. Alltest itself exercises their installing and building."""

import os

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
