"""The standard layout and foamscope-pictures, in the real ParaView."""

import math
import shutil

import pytest
from PIL import Image

from harness.programs import ROOT, run

SCRIPT = """
    from paraview import simple
    import foamscope_layout

    def describe(views):
        shown = views.mesh and next(each for each in views.mesh.Representations
                                    if each.Input.GetXMLName() == "FoamScopeOnMesh")
        return {"sources": sorted(each.GetXMLName() for each in simple.GetSources().values()),
                "views": len(simple.GetViews()), "time": simple.GetAnimationScene().AnimationTime,
                "cells": {name: simple.FindSource(name).GetDataInformation().GetNumberOfCells()
                          for name in ("Balls", "Tubes")},
                "mesh": shown and {"array": list(shown.ColorArrayName),
                                   "range": shown.Input.CellData["compute_s"].GetRange(),
                                   "colours_end": shown.LookupTable.RGBPoints[-4]}}

    reader = simple.FoamScopeReader(FileName=given["case"])
    found["first"] = describe(foamscope_layout.build(reader))
    found["again"] = describe(foamscope_layout.build(reader))
    reader.Span = "Per step"
    found["span"] = str(simple.FindSource("Cost on the mesh").Span.GetData())
    simple.SaveState("layout.pvsm")
    simple.ResetSession()
    simple.LoadState("layout.pvsm")
    found["from state"] = sorted(each.GetXMLName() for each in simple.GetSources().values())

    simple.ResetSession()
    found["misfit"] = foamscope_layout.mesh.painted(
        simple.FoamScopeReader(FileName=given["misfit"]), 12)
    found["after misfit"] = [each.GetXMLName() for each in simple.GetSources().values()]

    found["serial"] = describe(
        foamscope_layout.build(simple.FoamScopeReader(FileName=given["serial"], Span="Whole run")))
    found["fields"] = simple.GetActiveSource().FieldData.keys()

    own = simple.OpenFOAMReader(FileName=given["case"] + "/own.foam", CaseType="Reconstructed Case")
    mesh = foamscope_layout.mesh.painted(simple.FoamScopeReader(FileName=given["case"]), 12)
    found["own"] = [mesh.foam == own, mesh.painted.CellData["compute_s"].GetRange()]
"""


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def session(paraview, recorded_case, tmp_path_factory):
    misfit = recorded_case.copy(tmp_path_factory.mktemp("misfit") / "case")
    shutil.rmtree(misfit.path / "processor3")
    serial = ROOT / "analysis/findings/tests/fixtures/pitzDaily-serial.fscope"
    return paraview(SCRIPT, {"case": recorded_case.path, "misfit": misfit.path, "serial": serial})


def test_the_layout_shows_the_whole_run_on_the_mesh(session, recorded_report):
    found = session.found["first"]
    computed = [rank["compute_s"] for rank in recorded_report["ranks"]]
    assert (found["views"], found["time"], found["cells"]["Balls"]) == (4, 12, 4)
    assert found["cells"]["Tubes"] >= 3
    assert found["mesh"]["array"] == ["CELLS", "compute_s"]
    assert found["mesh"]["range"] == pytest.approx([min(computed), max(computed)])
    assert found["mesh"]["colours_end"] == pytest.approx(max(*computed, 2 * min(computed)))


def test_building_again_and_loading_a_state_add_nothing(session):
    assert session.found["again"] == session.found["first"]
    assert session.found["from state"] == session.found["first"]["sources"]


def test_the_mesh_follows_the_readers_span(session):
    assert session.found["span"] == "Per step"


def test_the_users_own_mesh_is_taken(session):
    assert session.found["own"] == [True, session.found["first"]["mesh"]["range"]]


def test_a_mesh_that_does_not_fit_is_reported_and_closed(session):
    assert (session.found["misfit"], session.found["after misfit"]) == (None, ["FoamScopeReader"])
    assert "foamscope:" in session.messages


def test_a_serial_capture_without_a_case_is_one_ball(session):
    found = session.found["serial"]
    assert (found["mesh"], found["views"], found["cells"]) == (None, 3, {"Balls": 1, "Tubes": 0})
    assert {"complete", "generated", "on_the_mesh"} <= set(session.found["fields"])


def share_near(picture, colour):
    counts = picture.convert("RGB").getcolors(1 << 24)
    near = sum(count for count, other in counts if math.dist(colour, other) < 16)
    return near / math.prod(picture.size)


def test_the_script_draws_the_pictures_and_leaves_the_case_alone(recorded_case, display, tmp_path):
    before = files_in(recorded_case.path)
    done = run(["foamscope-pictures", recorded_case.path, "new/pictures", "--size", "480x320",
                "--caption", r"$\frac{$ | {x}"], tmp_path, env={"DISPLAY": display})
    pictures = {path.stem: Image.open(path) for path in (tmp_path / "new/pictures").iterdir()}
    assert sorted(pictures) == ["mesh", "overview", "ranks", "steps", "traffic", "waits"]
    assert {picture.size for picture in pictures.values()} == {(480, 320)}
    # The mesh is painted in warm colours, and the bars of MPI are orange.
    pixels = pictures["mesh"].convert("RGB").getdata()
    assert sum(red > 200 and blue < 150 for red, _, blue in pixels) > 0.03 * len(pixels)
    assert share_near(pictures["ranks"], (0xe6, 0x9f, 0x00)) > 0.005
    assert pictures["traffic"].tobytes() != pictures["waits"].tobytes()
    assert "ERR" not in done.stderr and "WARN" not in done.stderr
    assert files_in(recorded_case.path) == before


@pytest.mark.parametrize("capture, flags, has_display, message", [
    ("nowhere", [], True, "nowhere: no such file"),
    ("cli/tests/fixtures/v1/pitzDaily.fscope", ["--colour", "parcels"], True, "not measured"),
    ("cli/tests/fixtures/v1/pitzDaily.fscope", [], False, "xvfb-run"),
])
def test_the_script_says_what_is_wrong(capture, flags, has_display, message, display, tmp_path):
    done = run(["foamscope-pictures", capture, tmp_path / "pictures", *flags], ROOT, check=False,
               env={"DISPLAY": display * has_display})
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "pictures").exists()
