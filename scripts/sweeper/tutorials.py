"""Takes the tutorials in turn, and keeps each stage's outcome, so that a sweep can resume."""

import hashlib
import json
import math
import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple

from harness.programs import built
from sweeper.catalogue import Candidate, by_solver, candidates
from sweeper.limits import LeftOut, TooCostly
from sweeper.prepare import Prepared, decompose, prepare
from sweeper.trial import Plain, run_monitored, run_plain

RANKS = [1, 2]
SPARE_CASES = 2


@dataclass(frozen=True)
class Settings:
    work: Path
    patterns: list[str]
    per_solver: int
    cpu_s: float
    timeout_s: float
    monitor: str
    retry: bool


class Outcome(NamedTuple):
    case: str
    solver: str
    ranks: int
    verdict: str  # "same", "fault" or "left out".
    causes: list[str]
    files: int = 0


def stage(file: Path, title: str, settings: Settings, work: Callable[[], Any],
          version: str = "") -> Any:
    """Does `work` once for each version; what was too costly, again under a higher limit."""
    kept = json.loads(file.read_text()) if file.exists() else {}
    failed_before = "left_out" in kept and "over_cpu_s" not in kept
    if (kept.get("version") != version or kept.get("over_cpu_s", math.inf) < settings.cpu_s
            or (settings.retry and failed_before)):
        kept = {"version": version}
        try:
            kept["result"] = work()
        except LeftOut as cause:
            kept["left_out"] = f"{title}: {cause}"
            if isinstance(cause, TooCostly):
                kept["over_cpu_s"] = settings.cpu_s
        file.with_suffix(".new").write_text(json.dumps(kept))
        file.with_suffix(".new").replace(file)
    if "left_out" in kept:
        raise LeftOut(kept["left_out"])
    return kept["result"]


def version_of(monitor: str) -> str:
    digest = hashlib.sha1(monitor.encode())
    for file in [built("bin/foamscope"), *sorted(built("lib").rglob("libfoamScope*"))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def compare(case: Candidate, ranks: int, settings: Settings, version: str) -> Outcome:
    work = settings.work / case.name.replace("/", "+")
    cpu_s, timeout_s = settings.cpu_s, settings.timeout_s
    work.mkdir(parents=True, exist_ok=True)
    try:
        ready = serial = Prepared(*stage(work / "prepared-1.json", "preparing", settings,
                                         lambda: prepare(case, work / "tree", cpu_s)))
        if ranks > 1:
            ready = Prepared(*stage(work / f"prepared-{ranks}.json", "decomposing", settings,
                                    lambda: decompose(serial, ranks, cpu_s)))
        plain = Plain(*stage(work / f"plain-{ranks}.json", "without the monitor", settings,
                             lambda: run_plain(ready, cpu_s * ranks, timeout_s)))
        faults = stage(work / f"monitored-{ranks}.json", "not repeatable", settings,
                       lambda: run_monitored(ready, plain, settings.monitor, timeout_s,
                                             work / f"monitored-{ranks}"), version)
    except LeftOut as cause:
        return Outcome(case.name, case.solver, ranks, "left out", [str(cause)])
    return Outcome(case.name, case.solver, ranks, "fault" if faults else "same", faults,
                   len(plain.written))


def selected(settings: Settings) -> list[Candidate]:
    return [case for case in candidates(Path(os.environ["FOAM_TUTORIALS"]))
            if any(fnmatch(case.name, f"*{pattern}*") for pattern in settings.patterns)]


def sweep(settings: Settings) -> Iterator[Outcome]:
    """Every solver's cheapest case, then every second cheapest, and so on.

    A solver with no case that runs in both ways gets a few more. Faults play no part in the choice.
    """
    version = version_of(settings.monitor)
    groups = by_solver(selected(settings))
    compared: set[int] = set()
    for turn in range(settings.per_solver + SPARE_CASES):
        due = [(number, group[turn]) for number, group in enumerate(groups) if turn < len(group)
               and (turn < settings.per_solver or number not in compared)]
        for number, case in sorted(due, key=lambda each: each[1].cells):
            for ranks in RANKS:
                outcome = compare(case, ranks, settings, version)
                yield outcome
                if outcome.verdict == "left out":
                    break
            else:
                compared.add(number)
