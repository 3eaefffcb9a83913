"""Records the runs that predictions are made from and checked against."""

import re
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from harness.cases import MONITOR, RESTORE, TUTORIALS, Case, Tutorial
from harness.cluster import Cluster, cluster
from harness.programs import mpirun, run

LINKS_MBIT = {"1000mbit": 1000, "50mbit": 50}
RANKFILE = "rank 0=node0 slot=0\nrank 1=node1 slot=1\n"


@dataclass(frozen=True)
class Subject:
    tutorial: Tutorial
    scale: float  # Of the tutorial's cells along each side.
    refinement: float  # Of the fine mesh over that one.
    steps: int
    delta_t: float
    keeps_courant: bool = True
    is_held_out: bool = False
    is_3d: bool = False


def blocks(path: str, solver: str, after: str = "true") -> Tutorial:
    return Tutorial(path, solver, f"blockMesh && {after}", "")


# Chosen, and divided, before any prediction was made.
SUBJECTS = {
    "cavity": Subject(TUTORIALS["cavity"], 5, 1.5, 10, 1e-3),
    "pitzDaily": Subject(TUTORIALS["pitzDaily"], 1, 1.5, 20, 1, keeps_courant=False),
    "damBreak": Subject(TUTORIALS["damBreak"], 2, 1.5, 30, 1e-3),
    "counterFlowFlame2D": Subject(TUTORIALS["counterFlowFlame2D"], 1, 1.5, 25, 2e-4,
                                  is_held_out=True),
    "hotRoom": Subject(
        blocks("heatTransfer/buoyantPimpleFoam/hotRoom", "buoyantPimpleFoam",
               f"{RESTORE} && setFields"), 1.5, 4 / 3, 12, 0.1, is_held_out=True, is_3d=True),
    "aachenBomb": Subject(blocks(TUTORIALS["aachenBomb"].path, "sprayFoam", RESTORE),
                          0.37, 4 / 3, 12, 2.5e-6, keeps_courant=False, is_held_out=True,
                          is_3d=True),
}


def meshed(subject: Subject, refinement: float, tutorials: Path, path: Path) -> Case:
    def scaled(match: re.Match[str]) -> str:
        counts = [round(int(cells) * subject.scale * refinement) if cells != "1" else 1
                  for cells in match[2].split()]
        return f"{match[1]} ({' '.join(map(str, counts))})"

    shutil.copytree(tutorials / subject.tutorial.path, path)
    mesh = path / "system/blockMeshDict"
    mesh.write_text(re.sub(r"(hex\s*\([^)]*\))\s*\(([^)]*)\)", scaled, mesh.read_text()))
    run(["bash", "-ec", subject.tutorial.meshing], path)
    case = Case(subject.tutorial, path)
    delta_t = subject.delta_t / (refinement if subject.keeps_courant else 1)
    case.control(f"adjustTimeStep no; deltaT {delta_t}; endTime {delta_t * subject.steps};"
                 "writeControl timeStep; writeInterval 100000;\n#remove functions")
    case.add_functions(MONITOR)
    return case


def solve(case: Case, hosts: Optional[Cluster], kept: Path) -> None:
    if hosts is None:
        case.solve()
    else:
        hosts.run([*mpirun(2), "-rf", kept.parents[1] / "rankfile", case.tutorial.solver,
                   "-parallel"], case.path)
    shutil.move(next(case.captures.iterdir()), kept)


def record(folder: Path, scratch: Path, tutorials: Path, names: list[str], rounds: int,
           is_brief: bool) -> None:
    """Fills `folder` with MACHINE.json and NAME/RUN.ROUND. A round runs everything once."""
    (folder / "rankfile").write_text(RANKFILE)
    with ExitStack() as stack:
        links = {link: stack.enter_context(cluster("1,1", rate))
                 for link, rate in list(LINKS_MBIT.items())[:1 if is_brief else None]}
        run([*mpirun(2), "foamscope", "calibrate", "-o", "local.json"], folder)
        for link, hosts in links.items():
            hosts.run([*mpirun(2), "-rf", "rankfile", "foamscope", "calibrate", "-o",
                       f"{link}.json"], folder)
        runs: list[tuple[Path, Case, Optional[Cluster]]] = []
        for name in names:
            subject = SUBJECTS[name]
            if is_brief:
                subject = replace(subject, scale=subject.scale / 3, steps=5)
            (folder / name).mkdir()
            for size, refinement in (("coarse", 1), ("fine", subject.refinement)):
                serial = meshed(subject, refinement, tutorials,
                                scratch / f"{name}-{size}")
                parallel = serial.copy(scratch / f"{name}-{size}-2").decomposed(2)
                runs += [(folder / name / f"{size}-1", serial, None),
                         (folder / name / f"{size}-2", parallel, None)]
                if size == "coarse":
                    runs += [(folder / name / link, parallel, hosts)
                             for link, hosts in links.items()]
            if not is_brief:
                large = meshed(replace(subject, steps=3), 2.5 if subject.is_3d else 4, tutorials,
                               scratch / f"{name}-large")
                runs.append((folder / name / "large-2", large.decomposed(2), None))
        for number in range(rounds):
            for kept, case, where in runs:
                solve(case, where, kept.with_suffix(f".{number}"))
