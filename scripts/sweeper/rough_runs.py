"""The rough runs at a size that the quick tests cannot afford, with their figures."""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterator, NamedTuple

from harness.cases import Case
from harness.cluster import cluster
from harness.programs import Argument, cost_of, report, run
from sweeper.rough_cases import TIMEOUT_S, cavity, lasting, lose_host
from sweeper.trial import ROLES, faults_of_capture

MIB = 2**20


class Result(NamedTuple):
    run: str
    faults: list[str]
    figures: dict[str, Any]


def views_of(capture: Path, other: Path) -> dict[str, str]:
    """What each command says, on one line. Raises RuntimeError if one fails."""
    commands: dict[str, list[Argument]] = {
        **{role: ["report", "--role", role] for role in ROLES},
        "json": ["report", "--json"], "html": ["report", "--html", "page.html"],
        "export": ["export", "--csv", "csv", "--vtk", "vtk"], "watch": ["watch", "--once"],
        "compare": ["compare", other]}
    views = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, words in commands.items():
            result = run(["foamscope", *words, capture], Path(folder), timeout_s=TIMEOUT_S)
            views[name] = " ".join((result.stderr + result.stdout).split())
        views["page"] = (Path(folder) / "page.html").read_text()
    return views


def with_file_lost(case: Case, path: Path, host: str, keep: float) -> Path:
    """A copy of the case's captures with only this share of a host's file, or without it."""
    shutil.copytree(case.captures, path)
    (file,) = path.glob(f"*/{host}.fscope")
    if keep:
        os.truncate(file, int(keep * file.stat().st_size))
    else:
        file.unlink()
    for file in path.glob("*/*"):  # Or watch would wait for the rest to be written.
        os.utime(file, (time.time() - 3600,) * 2)
    return path


def figures_of(case: Case) -> dict[str, Any]:
    found = report(case.path)
    cpu_s, peak_mib = cost_of(["foamscope", "report"], case.path)
    return {"ranks": len(found["ranks"]), "hosts": len(found["hosts"]),
            "steps": found["run"]["steps"], "capture_bytes": found["capture"]["bytes"],
            "report": {"cpu_s": cpu_s, "peak_mib": peak_mib}}


def silent_views(capture: Path, whole: Path, words: str) -> list[str]:
    views = views_of(capture, whole)
    return [f'{name} does not say "{words}"' for name, text in views.items()
            if name != "watch" and words not in text]


def wide(work: Path, hosts: int = 8, slots: int = 8) -> Iterator[Result]:
    case = cavity(work / "mesh", 32).decomposed(hosts * slots)
    whole, lost = lasting(case.copy(work / "whole"), 5), case.copy(work / "lost")
    with cluster(",".join([str(slots)] * hosts), rate_mbit=0) as machines:
        log = machines.run(whole.command(), whole.path, timeout_s=TIMEOUT_S).stdout
        views_of(whole.path, whole.path)
        yield Result("wide", faults_of_capture(whole.path, log), figures_of(whole))
        lose_host(lost, machines, "killed")
    for name, capture, words in [
        ("a host killed", lost.path, "no end was recorded"),
        ("a file cut", with_file_lost(whole, work / "cut", "node1", 0.5), "no end was recorded"),
        ("a file missing", with_file_lost(whole, work / "missing", "node1", 0),
         f"{slots}-{2 * slots - 1}: missing altogether"),
    ]:
        yield Result(f"wide, {name}", silent_views(capture, whole.path, words),
                     {"problems": report(capture)["problems"]})


def long(work: Path, ranks: int, steps: int = 100_000) -> Iterator[Result]:
    case = lasting(cavity(work / "case", 4), steps).decomposed(ranks)
    # A lid that swings keeps the solvers at work to the end.
    for fields in ["0/U"] if ranks == 1 else [f"processor{rank}/0/U" for rank in range(ranks)]:
        case.append(fields, "boundaryField { movingWall { type uniformFixedValue; uniformValue "
                    "{ type sine; frequency 3; amplitude 1; scale (1 0 0); level (0 0 0); } } }")
    run(["sh", "-c", '"$@" >log', "sh", *case.command()], case.path, timeout_s=TIMEOUT_S)
    views_of(case.path, case.path)
    faults = faults_of_capture(case.path, (case.path / "log").read_text())
    tenth = steps // 10
    peaks = [max(rank["resident_bytes"] for rank in report(case.path, f"--steps=:{end}")["ranks"])
             for end in range(tenth, steps + 1, tenth)]
    # Buffers are filled, and symbols read, once. A leak shows in every tenth of the run.
    leaked = 10 * median(after - before for before, after in zip(peaks, peaks[1:]))
    if leaked > 2 * MIB:
        faults.append(f"memory grows by {leaked / steps:.0f} bytes a step")
    yield Result(f"long, on {ranks}", faults,
                 {**figures_of(case), "resident_mib": [round(peak / MIB, 1) for peak in peaks]})


RUNS: dict[str, Callable[[Path], Iterator[Result]]] = {
    "wide": wide, "long": lambda work: long(work, 1), "long-parallel": lambda work: long(work, 2)}


def run_rough(names: list[str], work: Path, as_json: bool) -> int:
    results = []
    for name in names:
        shutil.rmtree(work / name, ignore_errors=True)
        (work / name).mkdir(parents=True)
        for result in RUNS[name](work / name):
            results.append(result)
            if not as_json:
                print(f"{result.run}: {'; '.join(result.faults) or 'no fault'}\n   ",
                      json.dumps(result.figures), flush=True)
    if as_json:
        print(json.dumps([result._asdict() for result in results]))
    return int(any(result.faults for result in results))
