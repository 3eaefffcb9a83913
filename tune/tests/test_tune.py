"""The command, on a cavity whose pressure solver needs a hundred times the iterations it should."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.programs import ROOT, run

SOLUTION = """FoamFile { version 2.0; format ascii; class dictionary; object fvSolution; }
tight 1e-6; // agreed with the client
solvers
{
    #include "pressure"
    "pFinal.*"
    {
        $p; /* the same */
    }
    Phi { $p; }
    "(U|k)" { solver PBiCGStab; preconditioner DILU; tolerance 1e-8; relTol 0; }
}
PISO { nCorrectors 2; nNonOrthogonalCorrectors 0; pRefCell 0; pRefValue 0; }
""".replace("\n", "\r\n")
PRESSURE = "p { solver smoothSolver; smoother GaussSeidel; tolerance $tight; maxIter 100000; }\n"


@pytest.fixture
def slow(cavity):
    (cavity.path / "system/fvSolution").write_bytes(SOLUTION.encode())
    (cavity.path / "system/pressure").write_text(PRESSURE)
    cavity.control("endTime 0.02; writeInterval 4;")
    return cavity


def tune(case, *flags, check=True):
    return run(["foamscope", "tune", "--only", "solver", *flags], case.path, check)


def pressure_solves(case):
    return re.findall(r"(\w+):  Solving for p,.* Final residual = (\S+), No Iterations (\d+)",
                      case.solve().stdout)


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_apply_mends_the_fault_and_nothing_else(slow, tmp_path, foam_value, contents):
    original = slow.copy(tmp_path / "original")
    done = tune(slow, "--apply", "--json", "--patch", tmp_path / "fix.patch")
    found = json.loads(done.stdout)
    assert found["verdict"] == "faster" and found["speedup"] >= found["confirmation"]["low"] > 1
    assert found["agreement"]["difference"] < found["agreement_bound"] == 0.01
    assert {"file": "system/fvSolution", "entry": "solvers/p/solver", "from": "smoothSolver",
            "to": foam_value(slow, "system/fvSolution", "solvers/p/solver")} in [
        entry for change in found["changes"] for entry in change["entries"]]
    assert all(trial["title"] in done.stderr for trial in found["trials"])
    manual = (ROOT / "docs/tune.md").read_text()
    assert [key for key in keys_in(found) if not re.search(rf"`{key}(\[\])?`", manual)] == []

    text = (slow.path / "system/fvSolution").read_bytes().decode()
    assert "// agreed with the client" in text and "$p; /* the same */" in text
    assert text.count("\n") == text.count("\r\n")
    for entry in ("p/tolerance", "pFinal/tolerance", "pFinal/maxIter", "Phi/solver"):
        assert len({foam_value(case, "system/fvSolution", f"solvers/{entry}")
                    for case in (slow, original)}) == 1

    patched = original.copy(tmp_path / "patched")
    run(["git", "apply", tmp_path / "fix.patch"], patched.path)
    assert contents(patched.path) == contents(slow.path)
    before, after = pressure_solves(original.copy(tmp_path / "run")), pressure_solves(patched)
    assert len(after) == len(before) and all(float(solve[1]) < 1e-6 for solve in after)
    assert 10 * sum(int(solve[2]) for solve in after) < sum(int(solve[2]) for solve in before)

    run([Path(found["backup"]) / "restore"], tmp_path)
    assert contents(slow.path) == contents(original.path)
    assert list(slow.path.parent.iterdir()) == [slow.path]


def test_bad_trials_are_rejected_and_the_search_goes_on(slow, tmp_path, contents):
    (slow.path / "solver").write_text(f"""#!/bin/sh
cd "${{0%/*}}"
case $(foamDictionary -value -entry solvers/p system/fvSolution | tr -d ' \\n') in
*preconditionerGAMG*) kill -SEGV $$ ;;
*solverGAMG*smootherDICGaussSeidel*) echo $$ >{tmp_path}/hung; exec sleep 1000 ;;
*solverGAMG*) sed s/0.01/0.02/ constant/transportProperties >other
    mv constant/transportProperties own; mv other constant/transportProperties
    icoFoam; exec mv own constant/transportProperties ;;
esac
exec icoFoam
""")
    (slow.path / "solver").chmod(0o755)
    slow.solve()
    before = contents(slow.path)
    done = tune(slow, "--solver", "./solver")
    for line in ("p: PCG with GAMG and DIC: rejected: exit status 139",
                 "p: GAMG with DICGaussSeidel: rejected: it had not ended after",
                 r"p: GAMG with DIC: rejected: \w+ differs from the baseline's"):
        assert re.search(line, done.stderr)
    assert not Path("/proc", (tmp_path / "hung").read_text().strip()).exists()
    said = " ".join(done.stdout.split())
    assert "times as fast" in said and "p: PCG with" in said and "+++ b/system/fvSolution" in said
    assert "over at its latest time, 0.02, so the trials start from 0" in said
    assert contents(slow.path) == before and list(slow.path.parent.iterdir()) == [slow.path]


def test_ctrl_c_leaves_nothing(slow, contents):
    before = contents(slow.path.parent)
    with subprocess.Popen(
            ["foamscope", "tune", "--apply", "-n", "2"], cwd=slow.path, stderr=subprocess.PIPE,
            text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert "measuring the baseline" in process.stderr.readline()
        assert list(slow.path.parent.glob("*/processor1"))
        process.send_signal(signal.SIGINT)
        assert "the case is unchanged" in process.stderr.read()
    assert process.returncode == -signal.SIGINT and contents(slow.path.parent) == before


def test_a_budget_that_is_too_small_claims_nothing(slow, contents):
    before = contents(slow.path)
    found = json.loads(tune(slow, "--solver", "sleep 100", "--budget", "2s", "--apply",
                            "--json").stdout)
    assert (found["verdict"], found["speedup"], found["changes"]) == ("budget_too_small", 1, [])
    assert contents(slow.path) == before


@pytest.mark.parametrize("harm, flags, message", [
    ("", ["--budget", "soon"], '--budget "soon": expected a time'),
    ("", ["--skip", "physics"], '--skip "physics": expected solver, gamg'),
    ("", ["-n", "2", "--launcher", "mpirun -np 3"], "-n is 2, but --launcher starts 3"),
    ("", ["--from", "7"], "it has no time 7"),
    ("", ["--solver", "noFoam"], "cannot run noFoam: No such file"),
    ("", ["--solver", "icoFoam -case /"], "-case would take the trials out of their copy"),
    (r"sed -i '1s/^/\xEF\xBB\xBF/' system/controlDict", [], "begins with a byte order mark"),
    ("rm system/controlDict", [], "has no system/controlDict"),
    ("rm -r constant/polyMesh", [], "it has no mesh"),
    ("mv 0 0.orig", [], "no time directory"),
    ("rm system/pressure", [], "cavity/system/fvSolution: foamDictionary"),
    ("rm 0/U", [], "the case fails as it is: icoFoam: cannot find file"),
])
def test_bad_input_is_named(slow, contents, harm, flags, message):
    run(["sh", "-c", harm], slow.path)
    before = contents(slow.path.parent)
    done = tune(slow, "--apply", *flags, check=False)
    assert done.returncode == 2 and message in done.stderr
    assert contents(slow.path.parent) == before
