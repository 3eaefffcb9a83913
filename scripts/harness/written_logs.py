"""Writes logs whose true times are known. They are modelled on OpenFOAM's, not from a run."""

import math
from dataclasses import dataclass
from typing import Iterable

HEADER = "Build  : 12-0123456789ab\nExec   : foamRun\nCase   : /cases/duct\nnProcs : 4\n\n"


def solve(iterations: int, name: str = "p", solver: str = "GAMG", initial: float = 0.1,
          final: float = 1e-4) -> str:
    return (f"{solver}:  Solving for {name}, Initial residual = {initial:g}, "
            f"Final residual = {final:g}, No Iterations {iterations}\n")


@dataclass
class Step:
    cpu_s: float
    lines: str = solve(4)
    off_cpu_s: float = 0
    length: float = 1


def log_of(steps: Iterable[Step], startup_s: float = 0.3, clock_digits: int = 0) -> str:
    """Each clock is cut to its tick, as the real ones are."""
    parts, time, cpu_s, wall_s = [HEADER], 0.0, startup_s, startup_s
    for step in steps:
        time += step.length
        cpu_s += step.cpu_s
        wall_s += step.cpu_s + step.off_cpu_s
        clock = math.floor(wall_s * 10**clock_digits) / 10**clock_digits
        parts.append(f"Time = {time:g}s\n\n{step.lines}ExecutionTime = "
                     f"{math.floor(cpu_s * 100 + 1e-6) / 100:g} s  ClockTime = {clock:g} s\n\n")
    return "".join(parts) + "End\n"
