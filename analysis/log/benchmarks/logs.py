"""How fast a log is read, and how near its estimates are to a capture of the same run.

usage: scripts/with-env python3 analysis/log/benchmarks/logs.py [MIB]
"""

import gzip
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "scripts"))

from harness.cases import MONITOR, Case  # noqa: E402
from harness.programs import report, run  # noqa: E402

RUNS = {
    "pitzDaily": ("pitzDaily", "endTime 100;", ""),
    "pitzDaily, PCG": ("pitzDaily", "endTime 60;", "p { solver PCG; preconditioner DIC; }"),
    "pitzDaily, no preconditioner": (
        "pitzDaily", "endTime 40;", "p { solver PCG; preconditioner none; }"),
    "damBreak": ("damBreak", "endTime 0.5;", ""),
}


def compare_estimates(name: str, folder: Path) -> str:
    tutorial, control, solvers = RUNS[name]
    case = Case.meshed(tutorial, folder / re.sub(r"\W", "", name))
    case.control(control)
    case.append("system/fvSolution", f"solvers {{ {solvers} }}")
    case.add_functions(MONITOR)
    log = case.solve().stdout
    (case.path / "log").write_text(log)
    logged, captured = report(case.path / "log")["log"], report(case.path)
    measured = {equation["field"]: equation["time_s"] for equation in captured["equations"]}
    for solver in logged["solvers"]:
        share = sum(measured[field] for field in solver["fields"]) / captured["run"]["wall_s"]
        estimate = solver["estimated_cpu_s"]
        if estimate or share > 0.1:
            print(f"{name}, {' '.join(solver['fields'])}: measured {share:.0%}, estimated",
                  f"{estimate / logged['cpu_s']:.0%}" if estimate else "nothing")
    return log


def time_reading(log: str, mib: int, folder: Path) -> None:
    """The steps of a real log, again and again, with clocks that go on."""
    head, *steps = re.split(r"(?m)^(?=Time = )", re.sub(r"(?m)^(ExecutionTime|End).*\n", "", log))
    with open(folder / "long", "w") as plain, gzip.open(folder / "long.gz", "wt", 1) as packed:
        number, size, text = 0, 0, head
        while size < mib << 20:
            size += plain.write(text)
            packed.write(text)
            number += 1
            text = (f"{steps[number % len(steps)]}"
                    f"ExecutionTime = {number / 10} s  ClockTime = {number // 10} s\n")
    for name in "long", "long.gz":
        cost = run(["/usr/bin/time", "-f", "%U + %S s of CPU time, %M KiB", "foamscope", "report",
                    name], folder).stderr.splitlines()[-1]
        print(f"{name}: {mib} MiB of text, {number} steps: {cost}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        logs = [compare_estimates(name, Path(folder)) for name in RUNS]
        time_reading(logs[0], int(sys.argv[1]) if sys.argv[1:] else 1024, Path(folder))


if __name__ == "__main__":
    main()
