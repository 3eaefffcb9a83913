"""Lists an installation's tutorials by solver, the cheapest first."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

UNKNOWN_CELLS = 20_000
SNAPPY_CELLS = 200_000


@dataclass(frozen=True)
class Candidate:
    name: str  # Its path among the tutorials.
    solver: str
    scripts: tuple[Path, ...]  # The folders whose Allrun may prepare it, the nearest first.
    cells: int  # A guess.

    @property
    def folder(self) -> str:
        return "/".join(self.name.split("/")[:2])


def text_of(file: Path) -> str:
    text = file.read_text(errors="replace") if file.is_file() else ""
    return re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text)


def value_of(keyword: str, text: str) -> Optional[str]:
    found = re.search(rf"^\s*{re.escape(keyword)}\s+(\w+)\s*;", text, re.M)
    return found[1] if found else None


def guess_cells(case: Path) -> int:
    text = text_of(case / "system/blockMeshDict")
    cells = 0
    for block in re.findall(r"hex\s*\([^)]*\)\s*\w*\s*\(([^)]*)\)", text):
        counts = [value_of(word[1:], text) or "" if word[0] == "$" else word
                  for word in block.split()]
        known = all(count.isdigit() for count in counts)
        cells += math.prod(map(int, counts)) if known else UNKNOWN_CELLS
    snappy = (case / "system/snappyHexMeshDict").exists()
    return (cells or UNKNOWN_CELLS) + snappy * SNAPPY_CELLS


def is_solver(program: str) -> bool:
    return program == "moveDynamicMesh" or bool(re.search("(?<!To)Foam$", program))


def candidates(tutorials: Path) -> list[Candidate]:
    """Cases that share their Allrun and solver are one: the script stops at the first."""
    found: dict[tuple[Path, str], Candidate] = {}
    for control in sorted(tutorials.glob("*/*/**/system/controlDict"), key=lambda file: file.parts):
        case = control.parents[1]
        name = case.relative_to(tutorials)
        solver = value_of("application", text_of(control)) or ""
        above = [case, *case.parents][:len(name.parts) - 1]
        # Under a name such as setups.orig lies a template, which a script further up fills in.
        scripts = tuple(folder for folder in above if (folder / "Allrun").is_file()
                        and ".orig" not in str(folder.relative_to(tutorials)))
        found.setdefault(((scripts or [case])[0], solver),
                         Candidate(str(name), solver, scripts, guess_cells(case)))
    return list(found.values())


def by_solver(cases: list[Candidate]) -> list[list[Candidate]]:
    """One list for each solver of each second-level folder, such as incompressible/icoFoam."""
    groups: dict[tuple[str, str], list[Candidate]] = {}
    for case in sorted(cases, key=lambda case: (case.cells, case.name)):
        if is_solver(case.solver):
            groups.setdefault((case.folder, case.solver), []).append(case)
    return list(groups.values())
