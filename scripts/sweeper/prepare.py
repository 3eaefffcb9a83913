"""Brings a tutorial to where its solver would start, with its own Allrun, and decomposes it."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from sweeper.catalogue import Candidate, text_of, value_of
from sweeper.limits import LeftOut, TooCostly, cause_of, error_in, run_limited

STEPS = 5
SHORT_RUN = (f"stopAt nextWrite; writeControl timeStep; writeInterval {STEPS}; purgeWrite 0;\n"
             "writeFormat binary; writeCompression off; DebugSwitches { SolverPerformance 1; }")
STOOD_IN_FOR = ["mpirun", "decomposePar", "redistributePar", "reconstructPar",
                "reconstructParMesh", "paraFoam", "gnuplot"]
PLAIN_ALLRUN = '. "$WM_PROJECT_DIR"/bin/tools/RunFunctions; restore0Dir; runApplication blockMesh; '
TIMEOUT_S = 1800


class Prepared(NamedTuple):
    path: str
    command: list[str]


def append(file: Path, text: str) -> None:
    """A link is replaced, since it may lead to a file that other cases share."""
    before = file.read_bytes()
    file.unlink()
    file.write_bytes(before + f"\n{text}\n".encode())


def shorten(case: Path) -> None:
    append(case / "system/controlDict", SHORT_RUN)
    # adjointOptimisationFoam sets its own end time, for each of its solvers.
    if (settings := case / "system/optimisationDict").exists():
        if value_of("optimisationManager", text_of(settings)) != "singleRun":
            raise LeftOut("an optimisation starts no function objects")
        settings.write_text(re.sub(r"\bnIters\s+\d+", f"nIters {STEPS}", settings.read_text()))
        append(case / "system/controlDict", "stopAt endTime;")


def run_up_to_solver(case: Candidate, script: Path, work: Path, cpu_s: float) -> Prepared:
    solver = shutil.which(case.solver)
    if solver is None:
        raise LeftOut(f"{case.solver} is not installed")
    shutil.rmtree(work, ignore_errors=True)
    # At its own depth, so that what a script writes above itself stays in `work`.
    copy = work / script.relative_to(os.environ["FOAM_TUTORIALS"])
    shutil.copytree(script, copy, ignore_dangling_symlinks=True)
    if (script.parent / "common").is_dir() and script.name != "common":
        shutil.copytree(script.parent / "common", copy.parent / "common")
    stand_ins, stop = work / "bin", work / "stop"
    stand_ins.mkdir()
    for name in [*STOOD_IN_FOR, case.solver]:
        (stand_ins / name).symlink_to(Path(__file__).with_name("stand-in"))
    command = ["bash", "./Allrun"] if case.scripts else ["bash", "-c", PLAIN_ALLRUN + case.solver]
    result = run_limited(command, copy, cpu_s, TIMEOUT_S, {
        "PATH": f"{stand_ins}:{os.environ['PATH']}", "SWEEP_SOLVER": solver,
        "SWEEP_STOP": str(stop),
        # What a tutorial compiles must not land in the installation.
        "FOAM_USER_APPBIN": str(stand_ins), "FOAM_USER_LIBBIN": str(stand_ins)})
    folders = [Path(folder) for folder, _, _ in os.walk(copy)]
    for folder in folders:
        if (folder / "processor0").is_symlink():
            (folder / "processor0").unlink()
    for log in sorted((log for folder in folders for log in folder.glob("log.*")),
                      key=os.path.getmtime):
        if error := error_in(log.read_text(errors="replace")):
            raise LeftOut(f"{log.name}: {error}")
    has_mesh = any(folder.name == "polyMesh" for folder in folders)
    if "cannot compile" in result.stdout + result.stderr and not (has_mesh and stop.exists()):
        raise LeftOut("it compiles code, which this installation cannot")
    if not stop.exists():
        last_words = (result.stdout + result.stderr).strip().rpartition("\n")[2]
        raise LeftOut(f"Allrun does not start {case.solver}: {last_words[:160]}")
    path, *flags = stop.read_text().splitlines()
    if "-case" in flags:
        raise LeftOut("Allrun starts the solver from outside its case")
    if case.solver.lower().endswith("potentialfoam"):
        flags = sorted({*flags, "-withFunctionObjects"})
    shorten(Path(path))
    return Prepared(path, [case.solver, *flags])


def prepare(case: Candidate, work: Path, cpu_s: float) -> Prepared:
    """A case's own Allrun may need what one further up makes first. Raises LeftOut."""
    failures = []
    for script in case.scripts or [Path(os.environ["FOAM_TUTORIALS"]) / case.name]:
        try:
            return run_up_to_solver(case, script, work, cpu_s)
        except TooCostly:
            raise
        except LeftOut as failure:
            failures.append(failure)
    raise failures[-1]


def decompose(serial: Prepared, ranks: int, cpu_s: float) -> Prepared:
    """In a copy beside the case, and within the tutorial's own constraints. Raises LeftOut."""
    case = Path(f"{serial.path}.{ranks}")
    shutil.rmtree(case, ignore_errors=True)
    shutil.copytree(serial.path, case, symlinks=True)
    names = sorted(mesh.parent.name for mesh in case.glob("constant/*/polyMesh"))
    for region in ["", *names]:
        file = case / "system" / region / "decomposeParDict"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text("FoamFile { version 2.0; format ascii; class dictionary; object d; }")
        if value_of("numberOfSubdomains", text_of(file)) != str(ranks):
            append(file, "#remove (regions coeffs scotchCoeffs)\n"
                         f"numberOfSubdomains {ranks}; method scotch;")
    regions = [["-region", name] for name in names]
    whole = (case / "constant/regionProperties").exists()
    for flags in [["-allRegions"]] if whole else [[], *regions]:
        result = run_limited(["decomposePar", *flags], case, cpu_s, TIMEOUT_S)
        if result.returncode != 0:
            raise LeftOut(f"decomposePar: {cause_of(result)}")
    return Prepared(str(case), ["mpirun", "-n", str(ranks), *serial.command, "-parallel"])
