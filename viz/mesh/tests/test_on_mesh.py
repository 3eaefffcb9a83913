"""FoamScopeOnMesh in pvpython, and on two ranks of pvbatch and of pvserver."""

import functools
import math
import re
import subprocess
from pathlib import Path

import pytest

import reference_reader
from harness.programs import mpirun, report
from harness.viewer import run_script

SCRIPT = """
    sys.path.append(given["folder"])
    import scenes
    if given["port"]:
        scenes.simple.Connect("localhost", given["port"])
    found.update(scenes.play_all(given["scenes"]))
"""
WRITTEN = [0.01, 0.02]
STEPS = [0.005, 0.01, 0.015, 0.02]
CAVITY = {"/internalMesh", "/boundary/movingWall", "/boundary/fixedWalls",
          "/boundary/frontAndBack", "/zones/cellZones/core"}
DAM = {"/internalMesh", "/boundary/atmosphere", "/boundary/walls"}
CLOUD = "/lagrangian/reactingCloud1"


def scene(case, decomposed, times=(0.02,), **options):
    return {"case": case, "decomposed": decomposed, "times": times, **options}


def both(name, case, times=(0.02,), blocks=CAVITY, **options):
    return {f"{name}, {kind}": (scene(case, kind == "decomposed", times, **options), blocks)
            for kind in ("decomposed", "reconstructed")}


# Each with blocks that must be painted.
PAINTED = {
    **both("uneven", "uneven", WRITTEN),
    **both("gzipped", "gzipped"),
    **both("no geometry", "old_uneven"),
    **both("moving", "rotating", WRITTEN),
    **both("moving, first time purged", "purged"),
    **both("redistributed", "redistributed", [0.045]),
    **both("refined", "refining", [0.002], DAM),
    **both("refined, polyhedra kept", "refining", [0.002], DAM, Decomposepolyhedra=0),
    **both("refined, no geometry", "old_refining", [0.002], DAM),
    **both("parcels", "parcels", [0.001, 0.002], {"/internalMesh", CLOUD}),
    **both("regions", "regions", [0.001], {"/heater/internalMesh", "/topAir/boundary/maxY"}),
    **both("regions, no geometry", "old_regions", [0.001], {"/topAir/internalMesh"},
           parts=["/topAir/internalMesh"]),
    **both("one patch of one region", "regions", [0.001], {"/heater/boundary/minY"},
           parts=["/heater/patch/minY"]),
    "refining": (scene("refining", True, [0.001, 0.002, 0.001]), DAM),
    "equal halves, no geometry": (scene("old_left_right", True), CAVITY),
    "serial": (scene("serial", False), CAVITY),
    "collated": (scene("collated", False), CAVITY),
    "collated in ranges, binary": (scene("ranges", False), CAVITY),
    "64-bit labels": (scene("wide", False), CAVITY),
    "cellDist": (scene("cell_dist", False, [0], SkipZeroTime=0, parts=["internalMesh"]),
                 {"/internalMesh"}),
    "after decomposePar, as advised": (scene("restored", False), CAVITY),
    "after reconstructParMesh, as advised": (scene("retraced", False), CAVITY),
    "renumbered, decomposed": (scene("renumbered", True), CAVITY),
    "mesh in 0": (scene("mesh_in_0", False, SkipZeroTime=0), CAVITY),
    "after Transform": (scene("uneven", True, between=("Transform", {})), CAVITY),
    "after ExtractBlock": (
        scene("uneven", False, between=("ExtractBlock", {"Selectors": ["//fixedWalls"]})),
        {"/boundary/fixedWalls"}),
}

MISMATCH = r"mesh of \S*/{} does not match the capture \S*/{}/postProcessing/foamScope/0: .*{}"
REFUSED = {
    "collated": (scene("collated", True), r"processors4 is collated.*\n +reconstructPar\n"),
    "processors deleted": (scene("deleted", False),
                           r"no processor dir.*\n +decomposePar .*4 ranks"),
    "serial as decomposed": (scene("serial", True), 'Case Type to "Reconstructed Case"'),
    "no addressing": (scene("no_addressing", False),
                      r"processor3/\S*Addressing: no such file.*reconstructParMesh -constant"),
    "cut addressing": (scene("cut_addressing", False),
                       r"processor1/\S*Addressing, line \d+: it ends too early"),
    "cell addressed twice": (scene("twice_addressed", False), "cell 0, which is already taken"),
    "renumbered": (scene("renumbered", False), "cells were renumbered.*reconstructParMesh"),
    "refined, not reconstructed": (scene("refining", False, [0.001]),
                                   "reconstructParMesh -time 0.001"),
    "mesh in 0, skipped": (scene("mesh_in_0", False), "Skip Zero Time"),
    "damaged on one process": (scene("uneven", True, meanwhile="cut_owner"),
                               r"processor1/constant/polyMesh/owner, line \d+: it ends too early"),
    "replaced under the reader": (scene("left_right", True, meanwhile="top_bottom"), "Refresh"),
    "patch replaced under the reader": (
        scene("left_right", True, meanwhile="top_bottom", parts=["patch/frontAndBack"]), "Refresh"),
    "damaged capture": (scene("cut_capture", True), "cut_capture/postProcessing/foamScope/0"),
    "other rank count": (scene("uneven", True, capture="left_right"),
                         MISMATCH.format("uneven", "left_right", "for 4 ranks, and the run had 2")),
    "other case": (scene("parcels", False, capture="rotating"),
                   MISMATCH.format("parcels", "rotating", "rank 0 has 41 cells in the case")),
    "other regions": (scene("parcels", True, capture="regions"),
                      MISMATCH.format("parcels", "regions", "no region in common")),
    "before the run": (scene("redistributed", True), "run began with that in 0.025/"),
    "after the run": (scene("redistributed", True, [0.045], capture="uneven"),
                      "0.025/ is from after the capture's end"),
    "after Shrink": (scene("uneven", True, between=("Shrink", {})), "has made new cells"),
    "after MergeBlocks": (scene("uneven", False, between=("MergeBlocks", {})), "made new cells"),
    **{f"{case}, decomposed {kind}": (scene(case, kind), MISMATCH.format(case, case, cause))
       for kind in (True, False)
       for case, cause in [("cut_across", "rank 0's part lies from"),
                           ("mirrored", r"lies from \(0.05 0 0\).*lay from \(0 0 0\)"),
                           ("other_sizes", "rank 0 has 20 cells in the case, and had 24"),
                           ("old_cut_across", "as many cells as in the run, but other faces"),
                           ("old_mirrored", "equal size cannot be told apart"),
                           ("old_other_sizes", "rank 0 has 20 cells in the case, and had 24")]},
}

# Scenes are slow on two ranks, so only those are played there in which the ranks' work differs.
ON_TWO_RANKS = {
    "painted": ("uneven, decomposed", "uneven, reconstructed", "no geometry, decomposed",
                "moving, decomposed", "refining", "parcels, decomposed", "regions, decomposed",
                "serial", "after ExtractBlock"),
    "refused": ("collated", "no addressing", "damaged on one process", "damaged capture",
                "mirrored, decomposed True", "after MergeBlocks"),
}
ON_SERVER = ("painted uneven, reconstructed", "refused damaged on one process", "run again",
             "state")


def programs_and_names(kind, names):
    return pytest.mark.parametrize(
        "outcome, name",
        [*(("pvpython", name) for name in names), *(("pvbatch", n) for n in ON_TWO_RANKS[kind])],
        indirect=["outcome"])


def all_scenes(cases):
    paths = {name: case.path for name, case in cases.items()}
    (capture,) = cases["uneven"].captures.glob("0/*")
    first_block = next(reference_reader.blocks(capture.read_bytes()))
    scenes = {
        **{f"painted {name}": ("play", played) for name, (played, _) in PAINTED.items()},
        **{f"refused {name}": ("play", played) for name, (played, _) in REFUSED.items()},
        "per step": ("play", scene("uneven", True, [*STEPS, 0.005, 0.01], span="Per step")),
        "cumulative": ("play", scene("uneven", False, STEPS, span="Cumulative")),
        "run again": ("run_again", {"first": "left_right", "second": "top_bottom", "time": 0.02}),
        "grow": ("grow", {"case": "uneven", "size": first_block.end + 7}),
        "change": ("change_reader", {"case": "refining", "decomposed": True, "time": 0.002}),
        "state": ("from_state", {"case": "cut_capture", "capture": "uneven", "time": 0.015}),
        "sphere": ("sphere", {"capture": "uneven"}),
    }
    keys = ("case", "capture", "meanwhile", "first", "second")
    return {name: (function, {key: paths[value] if key in keys else value
                              for key, value in arguments.items()})
            for name, (function, arguments) in scenes.items()}


def play(scenes, ranks=0, port=None):
    return run_script(SCRIPT, {"folder": Path(__file__).parent, "scenes": scenes, "port": port},
                      ranks=ranks)


@pytest.fixture(scope="module")
def outcomes(mesh_cases):
    scenes = all_scenes(mesh_cases)
    few = {f"{kind} {name}" for kind, names in ON_TWO_RANKS.items() for name in names}
    few |= {"per step", "run again", "grow", "sphere"}
    return {"pvpython": play(scenes),
            "pvbatch": play({name: scenes[name] for name in sorted(few)}, ranks=2)}


@pytest.fixture
def outcome(request, outcomes):
    return outcomes[getattr(request, "param", "pvpython")]


in_both_programs = pytest.mark.parametrize("outcome", ["pvpython", "pvbatch"], indirect=True)


@functools.cache
def ranks_of(case, *flags):
    return report(case.path, *flags)["ranks"]


def check_cells(seen, ranks, blocks=CAVITY, columns=()):
    """Each cell has the report's figures for the rank that OpenFOAM wrote into it."""
    assert "error" not in seen
    painted = {name: cells for name, cells in seen["blocks"].items() if "rank" in cells[0]}
    assert blocks <= painted.keys()
    assert all(re.search("faceZones|defaultRegion", name)
               for name in seen["blocks"].keys() - painted.keys())
    for cell in sum(painted.values(), []):
        assert cell["rank"] == cell["truth"]
        expected = ranks[int(cell["truth"])]
        assert seen["host_names"][int(cell["host"])] == expected["host"]
        assert cell["cost_per_cell_s"] == pytest.approx(expected["compute_s"] / expected["cells"])
        for key in columns or ("compute_s", "mpi_s", "io_s", "wait_s", "caused_s", "cells",
                               "parcels", "resident_bytes"):
            value = math.nan if expected.get(key) is None else expected[key]
            assert cell[key] == pytest.approx(value, nan_ok=True), key


def check_step(seen, case, steps):
    check_cells(seen, ranks_of(case, "--steps", steps),
                columns=("compute_s", "mpi_s", "io_s", "cells", "resident_bytes"))


def check_refusal(seen, messages, pattern):
    (error,) = seen["error"]
    assert re.search(pattern, error, re.DOTALL)
    assert error.splitlines()[0] in messages
    assert not any("rank" in cells[0] for cells in seen["blocks"].values())


def count(seen, block):
    return sum(cell["count"] for cell in seen["blocks"][block])


@programs_and_names("painted", PAINTED)
def test_each_cell_has_the_figures_of_its_rank(outcome, mesh_cases, name):
    played, blocks = PAINTED[name]
    for seen in outcome.found[f"painted {name}"]:
        check_cells(seen, ranks_of(mesh_cases[played["case"]]), blocks)


@programs_and_names("refused", REFUSED)
def test_what_cannot_be_known_is_an_error(outcome, name):
    check_refusal(outcome.found[f"refused {name}"][0], outcome.messages, REFUSED[name][1])


def test_the_cases_have_what_they_are_for(outcome, mesh_cases):
    def first(name):
        return outcome.found[f"painted {name}, decomposed"][0]

    cells = sum(rank["cells"] for rank in ranks_of(mesh_cases["refining"]))
    assert count(first("refined"), "/internalMesh") > cells
    assert count(first("refined, polyhedra kept"), "/internalMesh") == cells
    assert [rank["cells"] for rank in ranks_of(mesh_cases["uneven"])] == [11, 23, 0, 14]
    assert len(first("uneven")["host_names"]) == 2
    assert count(first("parcels"), CLOUD) == 6


@pytest.mark.parametrize("name, note", [
    ("uneven, decomposed", "Face zones and point zones"),
    ("regions, reconstructed", "did not solve the region defaultRegion"),
    ("no geometry, decomposed", "not by its position"),
    ("moving, first time purged, decomposed", "not by its position"),
    ("refining", "rank that held it at time 0.001"),
])
def test_notes_tell_what_is_left_open(outcome, name, note):
    assert note in " ".join(outcome.found[f"painted {name}"][0]["notes"])
    assert note not in " ".join(outcome.found["painted parcels, decomposed"][0]["notes"])


@in_both_programs
def test_every_step_is_shown_though_the_mesh_was_written_at_few(outcome, mesh_cases):
    assert outcome.found["painted uneven, decomposed"][0]["times"] == WRITTEN
    assert outcome.found["per step"][0]["times"] == pytest.approx(STEPS)
    for seen, step in zip(outcome.found["per step"], "123412", strict=True):
        check_step(seen, mesh_cases["uneven"], step)


def test_the_cumulative_figures_end_as_the_reports(outcome, mesh_cases):
    for seen, step in zip(outcome.found["cumulative"][:-1], "123", strict=True):
        check_step(seen, mesh_cases["uneven"], f":{step}")
    check_cells(outcome.found["cumulative"][-1], ranks_of(mesh_cases["uneven"]))


def check_run_again(played, mesh_cases):
    before, reloaded, refreshed = played.found["run again"]
    check_cells(before, ranks_of(mesh_cases["left_right"]))
    check_refusal(reloaded, played.messages, "press Refresh on the OpenFOAM reader")
    check_cells(refreshed, ranks_of(mesh_cases["top_bottom"]))


@in_both_programs
def test_a_new_run_is_painted_only_on_its_own_mesh(outcome, mesh_cases):
    check_run_again(outcome, mesh_cases)


@in_both_programs
def test_reload_follows_a_growing_capture(outcome, mesh_cases):
    begun, ended = outcome.found["grow"]
    assert "error" in begun
    assert ended["times"] == pytest.approx(STEPS)
    check_cells(ended, ranks_of(mesh_cases["uneven"]))


def test_the_readers_properties_may_change(outcome, mesh_cases):
    blocks = ["/internalMesh"] * 2 + ["/boundary/walls"] * 3
    for seen, block in zip(outcome.found["change"], blocks, strict=True):
        check_cells(seen, ranks_of(mesh_cases["refining"]), {block})


def test_a_state_file_keeps_the_capture_and_the_span(outcome, mesh_cases):
    check_step(outcome.found["state"][0], mesh_cases["uneven"], "3")


@in_both_programs
def test_an_input_that_is_no_openfoam_mesh(outcome):
    check_refusal(outcome.found["sphere"][0], outcome.messages, "ParaView's OpenFOAM reader")


def test_on_a_parallel_server(mesh_cases):
    scenes = all_scenes(mesh_cases)
    command = [*mpirun(2), "pvserver", "--dr", "--server-port=0", "--force-offscreen-rendering"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          text=True) as server:
        try:
            ready = next(line for line in server.stdout if line.startswith("Accepting"))
            played = play({name: scenes[name] for name in ON_SERVER},
                          port=int(ready.rpartition(":")[2]))
        finally:
            server.terminate()
    check_cells(played.found["painted uneven, reconstructed"][1], ranks_of(mesh_cases["uneven"]))
    damaged = "damaged on one process"
    check_refusal(played.found[f"refused {damaged}"][0], played.messages, REFUSED[damaged][1])
    check_step(played.found["state"][0], mesh_cases["uneven"], "3")
    check_run_again(played, mesh_cases)
