"""The cases that the tuner is measured on. Their numerical settings are the tutorials' own."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from harness.cases import RESTORE, TUTORIALS, Case, Tutorial
from harness.programs import run

HEADER = "FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }\n"


@dataclass(frozen=True)
class Subject:
    tutorial: Tutorial
    ranks: int
    refinement: float = 1  # Of each block's cells along each axis that has several.
    control: str = ""  # The run's length, and a fixed time step that suits the finer mesh.
    fault: str = ""  # A shell command, run on the meshed case.
    decomposition: str = ""

    def make(self, path: Path) -> Case:
        shutil.copytree(Path(os.environ["FOAM_TUTORIALS"]) / self.tutorial.path, path)
        blocks = path / "system/blockMeshDict"
        if self.refinement != 1:
            blocks.write_text(re.sub(r"(hex *\([^)]*\)\s*\()([\d ]+)\)", self.refined,
                                     blocks.read_text()))
        case = Case(self.tutorial, path, self.ranks)
        case.control(self.control)
        run(["bash", "-ec", f"{self.tutorial.meshing}\n{self.fault}"], path)
        if self.ranks > 1:
            (path / "system/decomposeParDict").write_text(
                f"{HEADER}numberOfSubdomains {self.ranks};\nmethod scotch;\n{self.decomposition}")
            run(["decomposePar"], path)
        return case

    def refined(self, block: "re.Match[str]") -> str:
        counts = (1 if count == "1" else round(int(count) * self.refinement)
                  for count in block[2].split())
        return f"{block[1]}{' '.join(map(str, counts))})"


def stock(path: str, meshing: str = "blockMesh") -> Tutorial:
    solver = next(part for part in path.split("/") if part.endswith("Foam"))
    return Tutorial(path, solver, meshing, "")


STOCK = {
    "pitzDaily": Subject(TUTORIALS["pitzDaily"], 2),
    "cavity": Subject(TUTORIALS["cavity"], 1, 4, "deltaT 0.00125; writeInterval 80;"),
    "damBreak": Subject(TUTORIALS["damBreak"], 2, 1.5, "endTime 0.45;"),
    "cavityRAS": Subject(stock("incompressible/pisoFoam/RAS/cavity",
                               f"{RESTORE} && blockMesh && topoSet"), 1, 2,
                         "deltaT 0.0025; endTime 1; writeInterval 200;"),
    "TJunction": Subject(stock("incompressible/pimpleFoam/RAS/TJunction"), 2),
    "cavityRho": Subject(stock("compressible/rhoPimpleFoam/RAS/cavity"), 1, 3.2,
                         "deltaT 0.003125;"),
    "hotRoom": Subject(stock("heatTransfer/buoyantBoussinesqSimpleFoam/hotRoom",
                             f"{RESTORE} && blockMesh && setFields"), 1),
    "forwardStep": Subject(stock("compressible/rhoCentralFoam/forwardStep"), 1, 1, "endTime 0.3;"),
    "counterFlowFlame2D": Subject(TUTORIALS["counterFlowFlame2D"], 2, 1, "endTime 0.1;"),
}

# Each is a healthy case, and the same with its fault.
PITZ_DAILY = STOCK["pitzDaily"]
FINE_CAVITY = Subject(TUTORIALS["cavity"], 1, 10, "deltaT 0.0005; endTime 0.01;")
FINE_PITZ_DAILY = replace(PITZ_DAILY, refinement=3, control="endTime 30;")
SHUFFLE = "renumberMesh -overwrite -renumber-method random"
FAULTS = {
    "unpreconditioned": (PITZ_DAILY, replace(PITZ_DAILY, fault=(
        "echo 'solvers { p { solver PCG; preconditioner none; } }' >> system/fvSolution"))),
    "weights": (PITZ_DAILY,
                replace(PITZ_DAILY, decomposition="coeffs { processorWeights (3 1); }\n")),
    "shuffled-cavity": (FINE_CAVITY, replace(FINE_CAVITY, fault=SHUFFLE)),
    "shuffled-pitzDaily": (PITZ_DAILY, replace(PITZ_DAILY, fault=SHUFFLE)),
    "shuffled-fine-pitzDaily": (FINE_PITZ_DAILY, replace(FINE_PITZ_DAILY, fault=SHUFFLE)),
}
