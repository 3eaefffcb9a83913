"""Times the ParaView plugin in pvpython: opening a large capture, and a change of time step."""

import argparse
import tempfile
from pathlib import Path

from harness.cases import MONITOR, Case, block_mesh
from harness.figures import ratios, spread
from harness.programs import built, run
from harness.viewer import run_script

OPENING = """
    import random, subprocess, time
    from paraview import simple

    def in_paraview():
        reader = simple.FoamScopeReader(FileName=given["capture"])
        reader.UpdatePipeline(reader.TimestepValues[-1])
        return reader

    def program(*words):
        return lambda: subprocess.run([*words, given["capture"]], check=True,
                                      stdout=subprocess.DEVNULL) and None

    jobs = {"FoamScopeReader": in_paraview, "foamscope report": program("foamscope", "report"),
            "decompress only": program(given["floor"])}
    for name in random.Random(given["seed"]).sample(list(jobs), len(jobs)):
        begin = time.perf_counter()
        reader = jobs[name]()
        found[name] = time.perf_counter() - begin
        if reader:
            assert reader.SMProxy.GetDataInformation(1).GetNumberOfRows() == given["ranks"]
            begin = time.perf_counter()
            reader.UpdatePipeline(reader.TimestepValues[len(reader.TimestepValues) // 2])
            found["then another step"] = time.perf_counter() - begin
"""

STEPPING = """
    import time
    from paraview import simple

    foam = simple.OpenFOAMReader(FileName=given["case"] + "/system/controlDict",
                                 CaseType=given["type"], SkipZeroTime=0)
    foam.CellArrays = []
    painted = simple.FoamScopeOnMesh(Input=foam, Span="Per step")
    painted.UpdatePipeline(painted.TimestepValues[-1])
    assert painted.GetDataInformation().GetNumberOfCells() == given["cells"]
    peer = simple.Calculator(Input=painted, AttributeType="Cell Data", Function="2 * compute_s")

    stamps = []
    for source in (painted, peer):
        for event in ("StartEvent", "EndEvent"):
            source.GetClientSideObject().AddObserver(
                event, lambda *_: stamps.append(time.perf_counter()))

    def update(source, moment, name):
        stamps.clear()
        asked = time.perf_counter()
        source.UpdatePipeline(moment)
        source.GetDataInformation()
        answered, (begin, end) = time.perf_counter(), stamps
        for part, seconds in (("the filter", end - begin), ("the update", answered - asked)):
            found.setdefault(part, {}).setdefault(name, []).append(1000 * seconds)

    steps = list(painted.TimestepValues)[-4:]
    for turn in range(given["turns"]):
        moment, before = steps[turn % len(steps)], painted.CellData["compute_s"].GetRange()
        update(painted, moment, "ours")
        update(peer, moment, "peer")
        assert painted.CellData["compute_s"].GetRange() != before
"""


def time_opening(scratch: Path, options: argparse.Namespace) -> None:
    capture = scratch / "capture"
    run([built("testing/generate_capture"), f"--ranks={options.ranks}", f"--steps={options.steps}",
         capture], scratch, timeout_s=3600)
    run(["sync", *capture.iterdir()], scratch, timeout_s=3600)
    given = {"capture": capture, "floor": built("testing/decompress_blocks"),
             "ranks": options.ranks}
    rounds = [run_script(OPENING, {**given, "seed": seed}, timeout_s=3600).found
              for seed in range(options.rounds)]
    seconds = {name: [each[name] for each in rounds] for name in sorted(rounds[0])}
    print(f"Opening a generated capture of {options.ranks} ranks x {options.steps} steps, in the "
          f"page cache.\nMedian and range of {len(rounds)} rounds, each in random order.")
    print(f"{'':21}{'seconds':24}FoamScopeReader / this")
    step_s = seconds.pop("then another step")
    for name, values in seconds.items():
        print(f"  {name:18}{spread(values):24}{ratios(seconds['FoamScopeReader'], values)}")
    print(f"The reader's next time step, in ms: {spread([1000 * each for each in step_s])}")


def recorded_cube(scratch: Path, side: int) -> Case:
    """Nothing is written, so ParaView's own reader has no work at a change of time."""
    case = Case.meshed("cavity", scratch / "cavity")
    case.control("writeFormat binary; deltaT 1e-5; endTime 4e-5; writeInterval 100;")
    run(["sed", "-i", "s/type empty/type wall/", "system/blockMeshDict"], case.path)
    run(["sed", "-i", "s/empty;/zeroGradient;/", "0/U", "0/p"], case.path)
    run(["bash", "-ec", block_mesh(f"{side} {side} {side}")], case.path, timeout_s=3600)
    case.append("system/fvSolution", "solvers { p { maxIter 2; } pFinal { maxIter 2; } }")
    case.add_functions(MONITOR)
    case = case.decomposed(2)
    run(case.command(), case.path, timeout_s=3600)
    return case


def time_stepping(scratch: Path, options: argparse.Namespace) -> None:
    case, cells, turns = recorded_cube(scratch, options.side), options.side ** 3, 4 * options.rounds
    print(f"\nA change of time step on {cells} cells of a real run on 2 ranks, in ms.\n"
          f"Median and range of {turns} turns. The peer is ParaView's Calculator on one array.")
    print("The update is the filter and ParaView's survey of its output: the range of each array.")
    print(f"{'':29}{'FoamScopeOnMesh':28}{'peer':28}ours / peer")
    for kind in ("Decomposed", "Reconstructed"):
        given = {"case": case.path, "type": f"{kind} Case", "cells": cells, "turns": turns}
        for part, ms in run_script(STEPPING, given, timeout_s=3600).found.items():
            print(f"  {kind + ', ' + part:27}{spread(ms['ours']):28}{spread(ms['peer']):28}"
                  f"{ratios(ms['ours'], ms['peer'])}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark paraview", description=__doc__)
    parser.add_argument("--ranks", type=int, default=4096, help="of the capture (%(default)s)")
    parser.add_argument("--steps", type=int, default=1000, help="of the capture (%(default)s)")
    parser.add_argument("--side", type=int, default=100,
                        help="cells along each side of the mesh (%(default)s)")
    parser.add_argument("--rounds", type=int, default=5, help="(%(default)s)")
    options = parser.parse_args()
    if min(options.ranks, options.steps, options.side) < 2 or options.rounds < 1:
        parser.error("--ranks, --steps and --side begin at 2, and --rounds at 1")
    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        time_opening(Path(name), options)
        time_stepping(Path(name), options)


if __name__ == "__main__":
    main()
