"""The size of a capture, and the memory that the monitor adds over a long run."""

import re
import subprocess
from pathlib import Path

from harness.captures import EVENTS, bytes_by_block_kind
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


def capture_sizes(case: Case) -> str:
    kinds = bytes_by_block_kind(case.captures)
    traces = kinds.pop(EVENTS)
    found = report(case.path)
    ranks, steps = found["run"]["ranks"], found["run"]["steps"]
    return (f"{sum(kinds.values()) / ranks / steps:.0f} bytes per rank and step, and "
            f"{traces / ranks / 1024:.0f} KiB of traces per rank at "
            f"{traces / found['trace']['events']:.1f} bytes per event")


def measure(scratch: Path, steps: int) -> None:
    pitz = Case.meshed("pitzDaily", scratch / "pitzDaily").decomposed(2)
    pitz.add_functions(MONITOR)
    pitz.solve()
    print(f"pitzDaily on 2 ranks: {capture_sizes(pitz)}")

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
    print(f"  {capture_sizes(monitored)}")
