"""Times real OpenFOAM runs under several placements on the test cluster; see docs/map-results.md.

gain: before and after foamscope map. quality: each measure of a placement against its run time.
"""

import argparse
import tempfile
from pathlib import Path

import placement_gain
import placement_quality


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark placement", description=__doc__)
    parser.add_argument("what", choices=["gain", "quality"])
    parser.add_argument("--rate", type=float, default=62.5, metavar="MBIT",
                        help="a link's Mbit/s for each real core behind it; 0 is no limit. The "
                             "default, 62.5, is gigabit Ethernet on hosts of 16 cores.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--side", type=int, default=48, help="cells along the cube's edge")
    parser.add_argument("--steps", type=int, default=2)
    parser.add_argument("--placements", type=int, default=12, help="for quality")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="for quality")
    options = parser.parse_args()
    if min(options.rounds, options.steps) < 1 or options.side < 4 or options.placements < 2:
        parser.error("--rounds and --steps begin at 1, --placements at 2, and --side at 4")
    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        (placement_gain if options.what == "gain" else placement_quality).measure(
            Path(name), options)


if __name__ == "__main__":
    main()
