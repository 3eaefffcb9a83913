"""Runs a prepared case without the monitor and with it, and says what differs."""

import hashlib
import json
import math
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, Optional

from harness.programs import run
from sweeper.limits import LeftOut, cause_of, run_limited
from sweeper.prepare import Prepared, append

CAPTURES = "postProcessing/foamScope"
ROLES = ["engineer", "developer", "hpc"]
STEP = re.compile(r"^ *(?:Time =|Iteration ?[:=]) \S+", re.M)
SOLVE = re.compile(
    r"^\w+:  Solving for (\S+), Initial residual.* No Iterations \(?([\d ]+)\)?$", re.M)
TIMINGS = re.compile(r"^(processor\d+/)?TDAC/cpu_\w+\.out$")
# OpenFOAM pairs colliding parcels in the order of their addresses, and areaWrite reads freed
# memory. twoPhaseEulerFoam with fieldFunctionObjects frees twice at its exit. Any library that is
# loaded can change what comes of that.
CONTROLS: dict[str, list[str]] = {
    "run again": [],
    "with another layout of memory":
        ["env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=85"],
    "with glibc's checks of the heap":
        ["env", "LD_PRELOAD=libc_malloc_debug.so.0", "MALLOC_CHECK_=3"]}


class Plain(NamedTuple):
    written: dict[str, str]
    wall_s: float


def digests(case: Path) -> dict[str, str]:
    return {str(file.relative_to(case)): hashlib.sha1(file.read_bytes()).hexdigest()
            for file in case.rglob("*") if file.is_file() and case / CAPTURES not in file.parents}


def solve(case: Prepared, functions: str, cpu_s: float,
          timeout_s: float) -> tuple[Path, "subprocess.CompletedProcess[str]", dict[str, str]]:
    """Every run is in a fresh copy at one path. Gives that, the run, and what it wrote."""
    copy = Path(case.path + ".run")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(case.path, copy, symlinks=True)
    if functions:
        append(copy / "system/controlDict", f"functions\n{{\n{functions}\n}}")
    before = digests(copy)
    result = run_limited(case.command, copy, cpu_s, timeout_s)
    return copy, result, dict(digests(copy).items() - before.items())


def run_plain(case: Prepared, cpu_s: float, timeout_s: float) -> Plain:
    """Raises LeftOut."""
    begin = time.monotonic()
    try:
        copy, result, written = solve(case, "", cpu_s, timeout_s)
    except subprocess.TimeoutExpired:
        raise LeftOut(f"does not end in {timeout_s:g} s") from None
    shutil.rmtree(copy)
    if result.returncode != 0:
        raise LeftOut(cause_of(result))
    if not written:
        raise LeftOut("writes nothing")
    return Plain(written, time.monotonic() - begin)


def differing(ours: dict[str, str], theirs: dict[str, str]) -> str:
    names = sorted({name for name, _ in ours.items() ^ theirs.items()
                    if not TIMINGS.search(name)})
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def disagreements(report: Any, log: str) -> list[str]:
    """Solves before the first step are start-up. potentialFoam has no steps, and starts at Phi."""
    steps = STEP.split(log)[1:]
    if not steps and "Starting time loop" in log:  # financialFoam marks only each step's end.
        steps = log.split("\nExecutionTime = ")[:-1]
    logged: dict[str, Counter[str]] = {"solves": Counter(), "iterations": Counter()}
    recorded = "\n".join(steps) or "".join(re.findall(r"(?ms)^\w+:  Solving for Phi,.*", log))
    for field, iterations in SOLVE.findall(recorded):
        logged["solves"][field] += 1
        counts = iterations.split()  # A coupled solver lists those of all components.
        logged["iterations"][field] += int(counts["xyz".index(field[-1]) if counts[1:] else 0])
    found = []
    if report["run"]["steps"] != len(steps):
        found.append(f"{report['run']['steps']} steps, and {len(steps)} in the log")
    for key, theirs in logged.items():
        ours = Counter({equation["field"]: equation[key] for equation in report["equations"]})
        found += [f"{field}: {ours[field]} {key}, and {theirs[field]} in the log"
                  for field in sorted({*ours, *theirs}) if ours[field] != theirs[field]]
    return found


def faults_of_capture(case: Path, log: str) -> list[str]:
    results = [run(["foamscope", "report", *flags], case, check=False)
               for flags in [["--json"], *(["--role", role] for role in ROLES)]]
    for result in results:
        if result.returncode != 0 or not result.stdout:
            return [f"{' '.join(result.args)} exits {result.returncode}: {result.stderr[:200]}"]
    report = json.loads(results[0].stdout)
    incomplete = [] if report["run"]["complete"] else ["the capture is incomplete"]
    warnings = re.findall(r".*Warning.*foamScope.*", log)
    return [*incomplete, *report["problems"], *warnings, *disagreements(report, log)]


def unsteadiness_of(case: Prepared, plain: Plain, timeout_s: float) -> Optional[str]:
    """How the case fails to repeat itself without the monitor, if it does."""
    for how, wrapper in CONTROLS.items():
        try:
            again = run_plain(case._replace(command=[*wrapper, *case.command]), math.inf, timeout_s)
        except LeftOut as failure:
            return f"{how}, without the monitor, it fails: {failure}"
        if changed := differing(again.written, plain.written):
            return f"{how}, without the monitor, it differs in {changed}"
    return None


def harm_and_faults(case: Prepared, plain: Plain, monitor: str, timeout_s: float,
                    evidence: Path) -> tuple[str, list[str]]:
    """What befell the solver, if anything, and what is wrong with the capture."""
    try:
        copy, result, written = solve(case, monitor, math.inf, timeout_s)
    except subprocess.TimeoutExpired:
        return f"hangs: no end in {timeout_s:.0f} s", []
    log = result.stdout + result.stderr
    (evidence / "log").write_text(log)
    if (copy / CAPTURES).is_dir():
        shutil.copytree(copy / CAPTURES, evidence / CAPTURES)
    shutil.rmtree(copy)
    if result.returncode != 0:
        return f"crashes: {cause_of(result)}", []
    changed = differing(written, plain.written)
    return changed and f"changes results: {changed}", faults_of_capture(evidence, log)


def run_monitored(case: Prepared, plain: Plain, monitor: str, timeout_s: float,
                  evidence: Path) -> list[str]:
    """Gives the faults, and leaves the log and capture in `evidence`. Raises LeftOut."""
    shutil.rmtree(evidence, ignore_errors=True)
    evidence.mkdir()
    timeout_s = max(timeout_s, 10 * plain.wall_s)
    harm, faults = harm_and_faults(case, plain, monitor, timeout_s, evidence)
    if harm and (excuse := unsteadiness_of(case, plain, timeout_s)):
        if not faults:
            raise LeftOut(f"{excuse}. With the monitor it {harm}")
    elif harm:
        faults.insert(0, harm)
    return faults
