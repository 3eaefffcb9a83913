"""How far foamscope predict is from runs that it has not seen.

Each round's captures are given to it alone. The truth is the median of the target's runs.
"""

import argparse
import functools
import json
import os
import tempfile
from pathlib import Path
from statistics import median
from typing import Any, Iterator, NamedTuple

from harness.programs import ROOT, report, run
from runs import LINKS_MBIT, SUBJECTS, record

# The group, the runs that are given, and the one that is asked for.
QUESTIONS = [
    ("ranks", ["coarse-1"], "coarse-2"),
    ("ranks", ["fine-1"], "fine-2"),
    ("mesh", ["coarse-1"], "fine-1"),
    ("mesh", ["fine-2"], "coarse-2"),
    ("ranks and mesh", ["coarse-1"], "fine-2"),
    ("three captures", ["coarse-1", "coarse-2", "fine-1"], "fine-2"),
    ("16 times the cells", ["coarse-2"], "large-2"),
    ("16 times the cells", ["coarse-2", "fine-2"], "large-2"),
    *(("links", [given], link) for link in LINKS_MBIT for given in ("coarse-2", "coarse-1")),
]


class Outcome(NamedTuple):
    name: str
    group: str
    question: str
    error: float
    is_in_range: bool
    width: float  # The range's top over its middle.


@functools.cache
def measured(folder: Path, target: str) -> list[Any]:
    return [report(capture)["run"] for capture in sorted(folder.glob(f"{target}.*"))]


def outcomes_of(folder: Path, name: str, uses_machine: bool) -> Iterator[Outcome]:
    for group, given, target in QUESTIONS:
        runs = measured(folder / name, target)
        for number, asked in enumerate(runs):
            truth_s = median(each["wall_s"] for each in runs)
            command = ["foamscope", "predict", "--json", f"--ranks={asked['ranks']}",
                       f"--cells={asked['cells']}", f"--total-steps={asked['steps']}",
                       *(f"{name}/{each}.{number}" for each in given)]
            command += ["--machine=local.json"] if uses_machine else []
            command += [f"--on={target}.json"] if target in LINKS_MBIT else []
            (row,) = json.loads(run(command, folder).stdout)["predictions"]
            yield Outcome(name, group, f"{', '.join(given)} → {target}",
                          row["time_s"] / truth_s - 1,
                          row["time_low_s"] <= truth_s <= row["time_high_s"],
                          row["time_high_s"] / row["time_s"])


def print_summary(title: str, outcomes: list[Outcome]) -> None:
    if outcomes:
        errors = [abs(each.error) for each in outcomes]
        held = sum(each.is_in_range for each in outcomes) / len(outcomes)
        print(f"| {title} | {len(errors)} | {median(errors):.1%} | {max(errors):.0%} | {held:.0%} "
              f"| {median(each.width for each in outcomes):.2f} |")


def evaluate(folder: Path, names: list[str]) -> None:
    outcomes = [each for name in names for each in outcomes_of(folder, name, True)]
    print("| Group | Predictions | Median error | Largest | In range | Range, ×/÷ |")
    print("|---" * 6 + "|")
    print_summary("All", outcomes)
    for title, is_held_out in (("Tutorials open to adjustment", False), ("Held out", True)):
        print_summary(title, [each for each in outcomes
                              if SUBJECTS[each.name].is_held_out == is_held_out])
    for group in dict.fromkeys(each.group for each in outcomes):
        print_summary(group.capitalize(), [each for each in outcomes if each.group == group])
    print_summary("All, without `--machine`",
                  [each for name in names for each in outcomes_of(folder, name, False)])

    print(f"\n| Error in each round, % | {' | '.join(names)} |\n" + "|---" * (len(names) + 1) + "|")
    for question in dict.fromkeys(each.question for each in outcomes):
        cells = [" ".join(f"{100 * each.error:+.0f}" for each in outcomes
                          if (each.name, each.question) == (name, question)) for name in names]
        print(f"| {question} | {' | '.join(cells)} |")

    noise = []
    for name in names:
        for target in {"coarse-1", *(target for _, _, target in QUESTIONS)}:
            times = [each["wall_s"] for each in measured(folder / name, target)]
            noise += [max(times) / min(times) - 1] if times else []
    print(f"\nThe slowest of a run's repeats took {median(noise):.0%} longer than the quickest "
          f"(median), and at most {max(noise):.0%}.")
    for name in names:
        coarse, fine = (measured(folder / name, size) for size in ("coarse-1", "fine-1"))
        print(f"{name}: {coarse[0]['cells']} and {fine[0]['cells']} cells, {fine[0]['steps']} "
              f"steps; {coarse[0]['wall_s']:.2f} and {fine[0]['wall_s']:.2f} s in serial")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TUTORIAL", help=", ".join(SUBJECTS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the captures "
                        "and machine files; by default, one under build/")
    parser.add_argument("--reuse", type=Path, metavar="DIR",
                        help="run nothing, and evaluate what such a folder has")
    parser.add_argument("--brief", action="store_true",
                        help="one tiny case, to see that it works; its figures mean nothing")
    options = parser.parse_args()
    if options.rounds < 1 or not set(options.names) <= set(SUBJECTS):
        parser.error(f"it takes at least one round, of {', '.join(SUBJECTS)}")
    if options.reuse:
        folder = options.reuse.resolve()
        names = [name for name in options.names or SUBJECTS if (folder / name).is_dir()]
        if not names:
            parser.error(f"{folder} has no runs of these tutorials")
    else:
        if options.keep and options.keep.exists():
            parser.error(f"{options.keep} exists already")
        folder = (options.keep or Path(tempfile.mkdtemp("", "predict-", ROOT / "build"))).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        names = options.names or list(SUBJECTS)[:1 if options.brief else None]
        with tempfile.TemporaryDirectory() as scratch:
            record(folder, Path(scratch), Path(os.environ["FOAM_TUTORIALS"]), names,
                   1 if options.brief else options.rounds, options.brief)
        print(f"The runs are in {folder}\n")
    evaluate(folder, names)


if __name__ == "__main__":
    main()
