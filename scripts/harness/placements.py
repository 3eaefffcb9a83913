"""A case whose subdomains can be numbered at will, and ways to place and compare its runs."""

import hashlib
import itertools
import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

from harness.cases import Case, block_mesh
from harness.programs import Argument, run

HEADER = "FoamFile {{ version 2.0; format ascii; class {}; object {}; }}\n"


def cube(path: Path, side: int, steps: int, monitor: str = "") -> Case:
    """The lid-driven cavity in three dimensions, at a Courant number of 0.5. It writes once."""
    case = Case.meshed("cavity", path)
    step = 0.05 / side
    case.control(f"deltaT {step}; endTime {steps * step}; writeControl timeStep; "
                 f"writeInterval {steps}; writeFormat binary;")
    case.add_functions(f"foamScope {{ type foamScope; libs (foamScope); {monitor} }}")
    case.append("system/fvSolution", "solvers { U { solver PBiCGStab; preconditioner DILU; } }")
    # pRefCell would mean a cell of rank 0, and so move when the subdomains are renumbered.
    run(["bash", "-ec", "sed -i 's/pRefCell .*/pRefPoint (1e-4 1e-4 1e-4);/' system/fvSolution; "
         "sed -i 's/empty/symmetry/; s/ 0.1)/ 1)/' system/blockMeshDict 0/*; "
         + block_mesh(f"{side} {side} {side}")], path)
    return case


def decomposed(case: Case, ranks: int, method: str) -> Case:
    (case.path / "system/decomposeParDict").write_text(
        HEADER.format("dictionary", "decomposeParDict") + f"numberOfSubdomains {ranks}; {method}\n")
    run(["decomposePar", "-force"], case.path)
    return replace(case, ranks=ranks)


def in_blocks(case: Case, side: int, parts: Sequence[int], numbers: Sequence[int]) -> Case:
    """Cuts a cube into parts along x, y and z. `numbers` has their ranks, x running fastest."""
    along = [[cell * count // side for cell in range(side)] for count in parts]
    labels = [str(numbers[x + parts[0] * (y + parts[1] * z)])
              for z, y, x in itertools.product(*reversed(along))]
    (case.path / "constant/blocks").write_text(
        HEADER.format("labelList", "blocks") + f"{len(labels)}({' '.join(labels)})\n")
    return decomposed(case, len(numbers), 'method manual; coeffs { dataFile "blocks"; }')


def written_fields(case: Case) -> dict[str, str]:
    """A hash of each field that the solver wrote, by its path in the case."""
    files = [file for file in case.path.glob("processor*/[0-9]*/*")
             if file.parent.name != "0" and file.is_file()]
    return {str(file.relative_to(case.path)): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files}


def mapped(case: Case, capture: Path, *flags: Argument) -> Any:
    """What foamscope map says. Its files go into the case, where its commands are to be run."""
    return json.loads(run(["foamscope", "map", "--json", capture, *flags], case.path).stdout)
