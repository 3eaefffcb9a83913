"""The size of a capture, and the memory that the monitor adds over a long run."""

import re
import subprocess
from pathlib import Path

from harness.cases import MONITOR, Case
from harness.programs import report


def resident_mib(pid: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


def resident_at(case: Case, steps: list[int]) -> list[float]:
    """The ranks' mean resident memory, read from outside as the log reaches each step."""
    command = case.command(wrapper=["sh", "-c", 'echo $$ >>pids; exec "$@"', "sh"])
    readings = []
    with subprocess.Popen(command, cwd=case.path, stdout=subprocess.PIPE, text=True) as solver:
        assert solver.stdout is not None
        for step, _ in enumerate((line for line in solver.stdout if line.startswith("Time = ")), 1):
            if step in steps:
                pids = (case.path / "pids").read_text().split()
                readings.append(sum(map(resident_mib, pids)) / len(pids))
    if solver.returncode != 0 or len(readings) != len(steps):
        raise RuntimeError(f"{command} did not reach step {steps[-1]}")
    return readings


def bytes_per_rank_and_step(case: Case) -> float:
    run = report(case.path)["run"]
    size = sum(file.stat().st_size for file in case.captures.glob("*/*"))
    return size / int(run["ranks"] * run["steps"])


def measure(scratch: Path, steps: int) -> None:
    pitz = Case.meshed("pitzDaily", scratch / "pitzDaily").decomposed(2)
    pitz.add_functions(MONITOR)
    pitz.solve()
    print(f"pitzDaily on 2 ranks: {bytes_per_rank_and_step(pitz):.0f} bytes per rank and step")

    # The solver runs on past the last reading, so that it is still there to be read.
    plain = Case.meshed("cavity", scratch / "plain").decomposed(2)
    plain.control(f"deltaT 0.005; endTime {(steps + 5000) * 0.005}; timePrecision 10; "
                  "writeInterval 100000000;")
    monitored = plain.copy(scratch / "monitored")
    monitored.add_functions(MONITOR)
    marks = sorted({max(steps // part, 1) for part in (100, 10, 4, 2, 1)})
    print("cavity on 2 ranks: resident MiB per rank")
    for step, without, with_it in zip(marks, resident_at(plain, marks),
                                      resident_at(monitored, marks)):
        print(f"  step {step:7}   no tool {without:6.1f}   foamscope {with_it:6.1f}   "
              f"added {with_it - without:5.1f}")
