"""Nanoseconds that each tool adds to an MPI call."""

import shutil
from pathlib import Path
from statistics import median

from harness.programs import Argument, built, mpirun, run

FLOOR = "clock alone"


def measure(scratch: Path, rounds: int, peers: list[Path]) -> None:
    tools: dict[str, list[Argument]] = {"no tool": [], "foamscope": ["foamscope", "run", "--"]}
    tools["trace all"] = ["foamscope", "run", "--trace", "all", "--"]
    if "open-mpi" in run(["mpirun", "--version"], scratch).stdout:
        tools["EZTrace"] = ["eztrace", "-t", "openmpi"]
    else:
        print("EZTrace is left out: Debian builds it for another MPI than this stack's.")
    tools.update({str(peer): ["env", f"LD_PRELOAD={peer.resolve()}"] for peer in peers})

    bare: list[float] = []
    added: dict[str, list[float]] = {name: [] for name in [FLOOR, *tools]}
    for _ in range(rounds):
        for name, wrapper in tools.items():
            folder = scratch / "run"
            folder.mkdir()
            out = run([*mpirun(1), *wrapper, built("testing/call_cost")], folder).stdout
            shutil.rmtree(folder)
            rows = [[float(value) for value in line.split()[1:]]
                    for line in out.splitlines() if line.startswith("round ")]
            added[name].append(median(seen - direct for direct, seen, _ in rows))
            added[FLOOR].append(median(clocked - direct for direct, _, clocked in rows))
            bare.append(median(direct for direct, _, _ in rows))

    print(f"Added per call, in ns, over {rounds} interleaved runs; bare: {median(bare):.0f} ns")
    for name, values in added.items():
        ratio = median(values) / median(added["foamscope"])
        print(f"  {name:12} median {median(values):6.1f}   range {min(values):6.1f} to "
              f"{max(values):6.1f}   {ratio:5.1f} x foamscope")
