import json
import os
import re
import shlex
import tempfile
from pathlib import Path

import pytest

from harness.cases import Case
from harness.hosts import for_each_rank
from harness.outsider import Outsider
from harness.programs import ROOT, mpirun, run

GRID = """
#include <mpi.h>
int main(void) {
    int sides[] = {3}, periodic[] = {1};
    MPI_Comm grid;
    MPI_Init(0, 0);
    MPI_Cart_create(MPI_COMM_WORLD, 1, sides, periodic, 1, &grid);
    MPI_Barrier(grid);
    return MPI_Finalize();
}
"""


@pytest.fixture(scope="session")
def outside():
    """Not pytest's folder, which only its owner may enter."""
    with tempfile.TemporaryDirectory(prefix="foamscope-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def new_user(outside):
    def make(name):
        # With a space in HOME, no program of OpenFOAM starts.
        (home := outside / name).mkdir()
        user = Outsider(home)
        user.give(home)
        return user
    return make


@pytest.fixture(scope="session")
def clone(outside):
    """Gives a user a clone of the working tree, uncommitted changes included."""
    git = ["git", f"--git-dir={outside}/origin.git"]
    run([*git, "init", "--bare"], outside)
    run([*git, f"--work-tree={ROOT}", "add", "--all"], ROOT)
    run([*git, f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=",
         "-c", "commit.gpgsign=false", "commit", "-m", "Snapshot"], ROOT)

    def make(user):
        user.give(outside / "origin.git")
        user.run(f"git clone -q file://{outside}/origin.git clone")
        return user.home / "clone"
    return make


@pytest.fixture(scope="session")
def build_in():
    """Runs a script in a clone, where what is compiled comes from Alltest's ccache."""
    cache = Path(os.environ.get("CCACHE_DIR", ROOT / "build/ccache"))
    cache.mkdir(parents=True, exist_ok=True)

    def build(user, checkout, script, env=None, **more):
        settings = {"CCACHE_DIR": cache, "CCACHE_BASEDIR": ROOT, "CCACHE_READONLY": 1,
                    "CCACHE_NOSTATS": 1, "CCACHE_TEMPDIR": checkout / "build/temporary",
                    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
        return user.run(script, ROOT, {**settings, **(env or {})}, checkout, [cache], **more)
    return build


@pytest.fixture(scope="session")
def check_case(outside):
    """Has a user run a case on 2 ranks, and holds the report against the solver's log."""
    meshed = Case.meshed("cavity", outside / "cavity").decomposed(2)
    meshed.control("endTime 0.025;")

    def check(user, function, prelude="", **more):
        # OpenFOAM refuses a case whose path has a space.
        case = meshed.copy(Path(tempfile.mkdtemp(dir=outside)) / "cavity")
        case.add_functions(function)
        user.give(case.path.parent)
        result = user.run(f'test "$(id -u)" != 0; test ! -e "{ROOT}/Allwmake"\n{prelude}\n'
                          "mpirun -n 2 icoFoam -parallel >log; foamscope report --json",
                          case.path, **more)
        log = (case.path / "log").read_text()
        assert "Warning" not in log and result.stderr == ""
        report = json.loads(result.stdout)
        assert (report["run"]["ranks"], report["run"]["steps"]) == (2, log.count("\nTime = "))
        pressure, = (row for row in report["equations"] if row["field"] == "p")
        assert pressure["iterations"] == sum(map(int, re.findall(r"for p, .*ions (\d+)", log))) > 0
    return check


@pytest.fixture(scope="session")
def check_parts(outside):
    """Has a user run what needs the preloaded library, the component, mapper and calibrate."""
    (outside / "grid.c").write_text(GRID)
    run(["mpicc", "grid.c", "-o", "grid"], outside)
    has_component = "Open MPI) 4.1." in run(["mpirun", "--version"], outside).stdout

    def check(user, prelude):
        # On hosts that hold unequal shares of the ranks, so that the mapper has a choice.
        launcher = shlex.join([
            "unshare", "--map-current-user", "--keep-caps", *mpirun(3), "unshare", "--uts",
            *for_each_rank('hostname "node$((rank % 2))" && exec "$@"')])
        transport = "--transport cma" if has_component else ""
        result = user.run(f"""{prelude}
            trap 'rm -r grid' EXIT
            {launcher} foamscope run -o grid --reorder {transport} -- {outside}/grid
            foamscope report --json grid""")
        assert result.stderr == "", "a part that is not found is a warning"
        report = json.loads(result.stdout)
        assert {row["call"]: row["calls"] for row in report["mpi"]}["MPI_Barrier"] == 3
        assert (report["transport"]["mode"] == "cma") == has_component
        # Only the program behind the command opens this file.
        calibrate = user.run(f"{prelude}\nfoamscope calibrate --topology absent.conf", check=False)
        assert "absent.conf" in calibrate.stderr
    return check
