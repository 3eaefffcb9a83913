"""Compares foamscope's components with Linux perf's call graphs of the same serial case.

Needs linux-perf. Run: PYTHONPATH=scripts scripts/with-env python3 THIS_FILE
"""

import itertools
import re
import tempfile
from collections import Counter
from pathlib import Path

from harness.cases import MONITOR, Case
from harness.programs import report, run

RUNS = {"pitzDaily": "endTime 300;", "counterFlowFlame2D": "endTime 0.06;"}
RECORD = "perf record -o perf.data -e cpu-clock -F 173 --call-graph dwarf,32768"
SCRIPT = "perf script -i perf.data --no-inline -F ip,sym"
# The calls by which the solvers enter each component. The first that is on a stack counts.
ENTRIES = {
    "linear_solvers": r"(GAMGSolver|smoothSolver|PCG|PBiCGStab)::(solve|GAMGSolver)",
    "chemistry": r"combustionModels::|StandardChemistryModel<",
    "turbulence": r"kEpsilon<.*>::correct",
    "assembly": r"Foam::(fvm::|fvMatrix<[^ ]* ?>::)|::divDev|::fvm[A-Z]",
    "thermophysics": r"Thermo<.*>::\w+$",
}


def perf_counts(case: Case) -> "Counter[str]":
    script = run(SCRIPT.split(), case.path, timeout_s=600)
    components = (
        next((name for name, entry in ENTRIES.items() if re.search(entry, stack, re.M)), "")
        for stack in script.stdout.split("\n\n"))
    # Reports leave start-up out.
    return Counter(itertools.dropwhile(lambda name: name != "linear_solvers", components))


def compare(name: str, folder: Path) -> None:
    case = Case.meshed(name, folder / name)
    case.control(RUNS[name])
    watched = case.copy(folder / f"{name}-perf")
    watched.solve(wrapper=RECORD.split())
    theirs = perf_counts(watched)
    case.add_functions(MONITOR)
    case.solve()
    found = report(case.path)
    ours = {row["component"]: row["share"] for row in found["components"]}
    total = sum(theirs.values())
    print(f"{name:20} foamscope ({found['samples']} samples)   perf ({total})")
    for component in ENTRIES:
        print(f"  {component:18} {ours.get(component, 0):9.1%} {theirs[component] / total:21.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for tutorial in RUNS:
            compare(tutorial, Path(scratch))
