"""foamscope export --vtk, read by ParaView without the plugin, against the JSON report."""

import math
import re
import shutil

import pytest
from pytest import approx

from captures import UNTRACED, generated, rename
from harness.cases import MONITOR, Case
from harness.programs import report, run
from harness.viewer import run_script, virtual_display

ODD_NAME = '<a & "é">'
SCRIPT = """
import glob, os, runpy
from paraview import simple

def columns(data):
    arrays = [data.GetAbstractArray(index) for index in range(data.GetNumberOfArrays())]
    return {array.GetName(): [array.GetValue(row) for row in range(array.GetNumberOfValues())]
            for array in arrays}

def content(source, time):
    source.UpdatePipeline(time)
    data = source.GetClientSideObject().GetOutputDataObject(0)
    notes = columns(data.GetFieldData())
    if data.IsA("vtkTable"):
        return {**columns(data.GetRowData()), **notes}
    bounds = [list(data.GetCell(cell).GetBounds()) for cell in range(data.GetNumberOfCells())]
    return {**columns(data.GetPointData()), **columns(data.GetCellData()), **notes,
            "bounds": bounds, "time": time}

found["has plugin"] = hasattr(simple, "FoamScopeReader")
for file in glob.glob(given["folder"] + "/*/*.[pv][vt]?"):
    source = simple.OpenDataFile(file)
    times = list(source.TimestepValues) if file.endswith(".pvd") else [0]
    found[os.path.relpath(file, given["folder"])] = [content(source, time) for time in times]
    simple.Delete(source)

simple.OpenFOAMReader(FileName=given["case"] + "/case.foam")
runpy.run_path(given["folder"] + "/real/show.py")
painted = simple.FindSource("Cost on the mesh")
mesh = painted.GetClientSideObject().GetOutputDataObject(0).GetBlock(0)
found["mesh"] = columns(mesh.GetCellData())
found["mesh"]["bounds"] = [list(mesh.GetCell(cell).GetBounds())
                           for cell in range(mesh.GetNumberOfCells())]
"""


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    case = Case.meshed("damBreak", folder / "damBreak")
    case.control(case.tutorial.short_run)
    case.add_functions(MONITOR)
    case.decomposed(2).solve()
    cluster = generated(folder, ranks=8, ranks_per_host=4, steps=20, slow_rank=5)
    return {"real": case.path, "old": UNTRACED,
            "part": rename(cluster, {b"node001": ODD_NAME.encode()})}


@pytest.fixture(scope="module")
def seen(captures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vtk")
    for name, capture in captures.items():
        flags = ["--steps", "3:6", "--ranks", "2:5"] if name == "part" else []
        run(["foamscope", "export", "--vtk", name, *flags, capture], folder)
    with virtual_display() as display, pytest.MonkeyPatch.context() as patch:
        patch.delenv("PV_PLUGIN_PATH", raising=False)
        outcome = run_script(SCRIPT, {"folder": folder, "case": captures["real"]}, display)
    assert outcome.messages == "" and not outcome.found["has plugin"]
    return outcome.found


def assert_same(columns, entries, names, prefix=""):
    for name in names.split():
        expected = [math.nan if entry[name] is None else entry[name] for entry in entries]
        assert columns[prefix + name] == approx(expected, rel=1e-12, nan_ok=True), name


@pytest.mark.parametrize("name, flags", [
    ("real", []), ("old", []), ("part", ["--steps", "3:6", "--ranks", "2:5"])])
def test_files_hold_the_figures_of_the_report(captures, seen, name, flags):
    found = report(captures[name], "--per-step", *flags)
    frames = seen[f"{name}/ranks.pvd"]
    assert [frame["time"] for frame in frames] == approx(
        [step["time"] for step in found["steps"]], rel=1e-5)
    for frame, step in zip(frames, found["steps"]):
        assert_same(frame, step["ranks"], "compute_s mpi_s io_s", prefix="step_")
    for whole in frames[-1], seen[f"{name}/ranks.vtt"][0]:
        assert_same(whole, found["ranks"],
                    "rank compute_s mpi_s io_s wait_s caused_s cells parcels resident_bytes")
    assert seen[f"{name}/ranks.vtt"][0]["host_name"] == [rank["host"] for rank in found["ranks"]]
    assert_same(seen[f"{name}/steps.vtt"][0], found["steps"], "index time")
    assert_same(seen[f"{name}/scopes.vtt"][0], found["scopes"],
                "name kind time_s self_s mpi_s wait_s entries mpi_calls")
    assert_same(seen[f"{name}/equations.vtt"][0], found["equations"],
                "field solver time_s solves iterations final_residual")
    findings = seen[f"{name}/findings.vtt"][0]
    assert findings.get("title", []) == [finding["title"] for finding in found["findings"]]

    ranks = {rank["rank"] for rank in found["ranks"]}
    assert sum(seen[f"{name}/links.vtp"][0]["bytes"]) == sum(
        peer["bytes"] for rank in found["ranks"] for peer in rank["peers"] if peer["rank"] in ranks)


def test_links_join_the_centres_of_their_ranks(seen):
    ranks, links = seen["part/ranks.pvd"][0], seen["part/links.vtp"][0]
    centres = {rank: bounds[::2] for rank, bounds in zip(ranks["rank"], ranks["bounds"])}
    assert centres[5] == [1.5, 0.5, 1.5]
    for a, b, bounds in zip(links["rank_a"], links["rank_b"], links["bounds"], strict=True):
        assert bounds == [end for ends in zip(centres[a], centres[b]) for end in sorted(ends)]


def test_notes_say_what_is_generated_estimated_or_missing(seen):
    assert re.search("generated.*is estimated", " ".join(seen["part/ranks.pvd"][0]["notes"]))
    assert "no geometry" in " ".join(seen["old/links.vtp"][0]["notes"])
    assert "old/subdomains.pvd" not in seen


def test_boxes_and_the_painted_mesh_are_the_processors_own(captures, seen):
    boxes, mesh = seen["real/subdomains.pvd"][-1], seen["mesh"]
    ranks = report(captures["real"])["ranks"]
    assert_same(boxes, ranks, "rank compute_s wait_s")
    assert_same(mesh, [ranks[rank] for rank in mesh["rank"]], "compute_s wait_s")
    for rank in 0, 1:
        text = (captures["real"] / f"processor{rank}/constant/polyMesh/points").read_text()
        axes = list(zip(*(map(float, point.split())
                          for point in re.findall(r"\((\S+ \S+ \S+)\)", text))))
        assert boxes["bounds"][rank] == [end(axis) for axis in axes for end in (min, max)]
        assert seen["real/ranks.pvd"][0]["bounds"][rank][::2] == approx(
            [sum(axis) / len(axis) for axis in axes])
        sides = zip(*(cell for cell, own in zip(mesh["bounds"], mesh["rank"]) if own == rank))
        assert [end(side) for end, side in zip((min, max) * 3, sides)] == approx(
            boxes["bounds"][rank])


def test_a_long_run_is_merged_and_says_so(tmp_path):
    capture = generated(tmp_path, ranks=2, steps=1100, trace_interval=0)
    result = run(["foamscope", "export", "--vtk", "out", capture], tmp_path)
    assert "merge 1,100 steps into 550 times" in result.stderr
    assert len(list((tmp_path / "out/frames").glob("ranks_*"))) == 550


@pytest.mark.parametrize("taken", ["show.py", "subdomains.pvd", "frames/mine"])
def test_nothing_is_replaced_and_nothing_is_left(tmp_path, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    before = set(tmp_path.rglob("*"))
    result = run(["foamscope", "export", "--vtk", ".", UNTRACED], tmp_path, check=False)
    assert result.returncode == 2 and "it exists" in result.stderr
    assert set(tmp_path.rglob("*")) == before and (tmp_path / taken).read_text() == "mine"


def test_the_script_refuses_a_case_that_was_decomposed_another_way(captures, tmp_path):
    case = shutil.copytree(captures["real"], tmp_path / "case")
    run(["foamscope", "export", "--vtk", "views", case], tmp_path)
    run(["foamDictionary", "system/decomposeParDict", "-entry", "coeffs/n", "-set", "(1 2 1)"],
        case)
    run(["decomposePar", "-force"], case)
    script = """
        import runpy
        from paraview import simple
        simple.OpenFOAMReader(FileName=given + "/case/case.foam", SkipZeroTime=0)
        runpy.run_path(given + "/views/show.py")
    """
    with virtual_display() as display, pytest.raises(RuntimeError, match="does not fit") as error:
        run_script(script, tmp_path, display)
    assert "not where they were recorded" in str(error.value)
