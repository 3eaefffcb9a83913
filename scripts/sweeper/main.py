"""The command line of scripts/sweep."""

import argparse
import json
import os
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from harness.cases import MONITOR
from harness.programs import ROOT
from sweeper.catalogue import Candidate
from sweeper.rough_runs import RUNS, run_rough
from sweeper.tutorials import RANKS, Outcome, Settings, selected, sweep


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/sweep", formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        description="Runs OpenFOAM's tutorials for a few steps, serial and on 2 ranks, with the "
        "monitor and without, and compares. It resumes where it stopped; after a rebuild it "
        "repeats only the monitored runs. Exits 1 on a fault, or if nothing was compared.",
        epilog="example: scripts/sweep --only multiphase/ --per-solver 3")
    add = parser.add_argument
    add("--only", nargs="+", default=["*"], metavar="PATTERN", help="a part of the cases' paths")
    add("--per-solver", type=int, default=2, metavar="N", help="how many cases of each solver")
    add("--cpu-limit", type=float, default=8, metavar="S",
        help="CPU seconds for preparing a case, and for each rank of a run without the monitor")
    add("--timeout", type=float, default=300, metavar="S", help="when a run counts as hanging")
    add("--retry", action="store_true", help="try again what failed without the monitor")
    add("--work", type=Path, default=ROOT / "build/sweep", metavar="DIR",
        help="keeps the cases, logs and captures")
    add("--build", type=Path, metavar="DIR", help="take foamscope from DIR/bin and DIR/lib")
    add("--monitor", default=MONITOR, metavar="TEXT", help="what is added to the functions")
    add("--rough", nargs="+", choices=RUNS, metavar="RUN",
        help="in place of the tutorials: wide (64 ranks on 8 emulated hosts, one of them then "
        "lost), long or long-parallel (100,000 steps)")
    add("--json", action="store_true", help="print the outcome as JSON")
    return parser.parse_args()


def totals(outcomes: list[Outcome], cases: list[Candidate]) -> dict[str, Any]:
    compared = [outcome for outcome in outcomes if outcome.verdict != "left out"]
    runs_of = Counter(outcome.case for outcome in compared)
    folders = {case.folder for case in cases if case.name in runs_of}
    return {
        "tried": len({outcome.case for outcome in outcomes}),
        "compared": len(runs_of),
        "compared_in_parallel": sum(runs == len(RANKS) for runs in runs_of.values()),
        "with_faults": len({outcome.case for outcome in compared if outcome.verdict == "fault"}),
        "solvers": len({outcome.solver for outcome in compared}),
        "files": sum(outcome.files for outcome in compared),
        "families": Counter(name.split("/")[0] for name in sorted(runs_of)),
        "folders_not_compared": sorted({case.folder for case in cases} - folders),
    }


def line_of(outcome: Outcome) -> str:
    causes = textwrap.shorten("; ".join(outcome.causes), 300)
    return f"{outcome.verdict:8} {outcome.ranks} {outcome.case}  {causes}"


def main() -> int:
    given = arguments()
    os.environ.setdefault("OMPI_MCA_mpi_yield_when_idle", "1")
    # Otherwise a rank that is bound to a busy core holds up the other.
    os.environ.setdefault("OMPI_MCA_hwloc_base_binding_policy", "none")
    if given.build:
        for variable, folder in [("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")]:
            os.environ[variable] = f"{given.build.resolve() / folder}:{os.environ[variable]}"
    if given.rough:
        return run_rough(given.rough, given.work.resolve(), given.json)
    settings = Settings(given.work.resolve(), given.only, given.per_solver, given.cpu_limit,
                        given.timeout, given.monitor, given.retry)
    cases = selected(settings)
    if not cases:
        print(f"sweep: no tutorial matches {' or '.join(given.only)}", file=sys.stderr)
        return 2
    outcomes = []
    for outcome in sweep(settings):
        print(line_of(outcome), file=sys.stderr if given.json else sys.stdout, flush=True)
        outcomes.append(outcome)
    summary = totals(outcomes, cases)
    if given.json:
        print(json.dumps({**summary, "runs": [outcome._asdict() for outcome in outcomes]}))
    else:
        for key, value in summary.items():
            if isinstance(value, dict):
                value = [f"{name} {count}" for name, count in value.items()]
            print(f"{key.replace('_', ' '):21}",
                  ", ".join(value) if isinstance(value, list) else value)
    return 1 if summary["with_faults"] or not summary["compared"] else 0


if __name__ == "__main__":
    sys.exit(main())
