"""Measures what the monitor costs. Run it through scripts/benchmark, on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import call_cost
import footprint
import instructions
import slowdown
import wait_amounts


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    calls = commands.add_parser("calls", help="time added to an MPI call, beside EZTrace")
    calls.add_argument("--rounds", type=positive, default=25)
    calls.add_argument("--peer", action="append", default=[], type=Path, metavar="LIBRARY",
                       help="also measure this LD_PRELOAD library; may be repeated")
    slow = commands.add_parser("slowdown", help="pitzDaily on 2 ranks, beside OpenFOAM's profiling")
    slow.add_argument("--rounds", type=positive, default=60)
    slow.add_argument("--turns", action="store_true",
                      help="run each pair at once, in turns of 50 ms, which cancels most noise")
    counted = commands.add_parser("instructions", help="the same, counted under callgrind")
    for command in (slow, counted):
        command.add_argument("--steps", type=positive, help="stop here, and not at convergence")
    size = commands.add_parser("footprint", help="capture size, and memory over a long run")
    size.add_argument("--steps", type=positive, default=100_000)
    waits = commands.add_parser("waits", help="reported waiting, against injected delays")
    waits.add_argument("--rounds", type=positive, default=7)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        scratch = Path(name)
        if options.command == "calls":
            for peer in options.peer:
                if not peer.is_file():
                    parser.error(f"{peer}: no such file")
            call_cost.measure(scratch, options.rounds, options.peer)
        elif options.command == "slowdown":
            measure = slowdown.measure_in_turns if options.turns else slowdown.measure
            measure(scratch, options.rounds, options.steps)
        elif options.command == "instructions":
            instructions.measure(scratch, options.steps)
        elif options.command == "waits":
            wait_amounts.measure(scratch, options.rounds)
        else:
            footprint.measure(scratch, options.steps)


if __name__ == "__main__":
    main()
