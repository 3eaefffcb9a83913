"""Drives the panel in ParaView's window, and holds what it shows to `foamscope report`."""

import os
import re
import shutil
import subprocess

import pytest

from harness.cases import Case, block_mesh
from harness.programs import ROOT, built, report, run

FIXTURES = ROOT / "analysis/findings/tests/fixtures"
SPRAY = FIXTURES / "parcels-on-one-of-eight.fscope"
TRACED = FIXTURES / "uneven-cells.fscope"
READER, FILTER = "FoamScopeReader", "FoamScopeOnMesh"
ROLES = {"Engineer": "engineer", "Developer": "developer", "HPC": "hpc"}


@pytest.fixture(scope="module")
def spray(tmp_path_factory):
    """The mesh that SPRAY was recorded on, with it, under a name that would end a Python string."""
    case = Case.meshed("aachenBomb", tmp_path_factory.mktemp("spray") / "case")
    (case.path / "system/decomposeParDict").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object d; }\n"
        "numberOfSubdomains 8; method hierarchical; coeffs { n (1 8 1); }\n")
    run(["bash", "-ec", block_mesh("10 10 30") + " && decomposePar -no-fields"], case.path)
    for file in case.path.rglob("*"):
        os.utime(file, (0, 0))  # The filter would doubt a mesh that is newer than its run.
    (case.captures / "0").mkdir(parents=True)
    shutil.copy(SPRAY, case.captures / "0")
    return case.path.rename(case.path.with_name("Zoë's \"spray\""))


def generated(folder, *flags):
    run([built("testing/generate_capture"), *flags, folder], ROOT)
    return min(folder.rglob("*.fscope"))


def open_capture(window, path, words=None):
    window.run("""
        simple.FoamScopeReader(FileName=path).UpdatePipeline()
        simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
        """, path=path)
    window.wait_for(words or report(path)["verdict"])


def paint_mesh(window, case, form="Decomposed Case"):
    window.run("""
        mesh = simple.OpenFOAMReader(FileName=case + "/case.foam", CaseType=form)
        simple.FoamScopeOnMesh(Input=mesh).UpdatePipeline()
        """, case=case, form=form)


def time_of(window):
    return window.run("simple.GetTimeKeeper().Time")


def times_of(window):
    return window.run("list(simple.GetTimeKeeper().TimestepValues)")


def assert_highlighted(window, ranks, expected):
    cells = {str(rank): expected["ranks"][rank]["cells"] for rank in ranks}
    assert window.highlighted(FILTER) == cells
    assert window.highlighted(READER).keys() == cells.keys()


def place_of(tooltips, start):
    return next(place for text, place in tooltips.items() if text.startswith(start))


def seconds_in(text):
    number, unit = re.search(r"([\d.]+) (us|ms|s)\b", text).groups()
    return pytest.approx(float(number) * {"us": 1e-6, "ms": 1e-3, "s": 1}[unit], rel=0.006)


def test_without_a_capture_it_says_how_to_get_one(window):
    assert "File > Open" in window.texts("notice")[0]
    assert not window.run("any(widgets(name)[0].isEnabled() for name in names)",
                          names=["layout", "reload", "follow"])


def test_each_role_is_told_its_own_findings_in_its_own_words(window):
    expected = report(SPRAY)
    open_capture(window, SPRAY)
    said = {}
    for title, role in ROLES.items():
        window.choose("role", title)
        findings = [each for each in expected["findings"] if role in each["roles"]]
        assert window.run("[each.accessibleName() for each in widgets('finding')]") == [
            each["id"] for each in findings]
        assert window.texts("report")[1] == expected["verdict"]
        for index, finding in enumerate(findings):
            card = f"finding:{index}"
            gain, = window.texts(f"{card} gain")
            assert gain.startswith("Estimate") and seconds_in(gain) == finding["gain_s"]
            folded = finding["evidence" if role == "engineer" else "advice"]
            assert folded not in window.texts(card)
            window.click(f"{card} more")
            assert {folded, finding["evidence"]} <= set(window.texts(card))
            window.click(f"{card} more")
            window.click(f"{card} copy")
            assert window.run("APP.clipboard().text()") == finding["change"]["text"].rstrip("\n")
        said[role] = window.texts("bars:0")
        assert not re.search("--full|--role", " ".join(window.texts("report")))

    def value(role, label):
        return said[role][said[role].index(label) + 1]

    assert seconds_in(value("engineer", "Waiting and exchanging data")) == expected["time"]["mpi_s"]
    assert seconds_in(value("developer", "Work")) == expected["time"]["compute_s"]
    assert value("hpc", "Parallel efficiency") == f"{expected['efficiency']['parallel']:.1%}"

    window.choose("role", "Developer")
    for shown in (len(expected["findings"]), 1):
        window.click("everything")
        assert len(window.texts("finding title")) == shown


def test_the_button_builds_the_layout_and_clicks_highlight_ranks_and_move_time(window, spray):
    expected = report(spray, "--per-step")
    paint_mesh(window, spray)
    window.wait_for(expected["verdict"])
    window.click("layout")
    assert not window.texts("problem")
    assert window.run("len(simple.GetViewsInLayout(simple.GetLayoutByName('FoamScope')))") == 4

    window.choose("role", "HPC")
    assert [len(each["ranks"]) for each in expected["findings"]] == [8, 1]
    for index, finding in enumerate(expected["findings"]):
        window.click(f"finding:{index} title")
        assert_highlighted(window, finding["ranks"], expected)
    assert window.click_cell("ranks:0", 5) == "5"
    assert_highlighted(window, [5], expected)

    window.open_tab("Heat map")
    step = expected["steps"][2]
    x = next(x for text, (x, _) in window.tooltips("plot").items()
             if f"Step {step['index']}," in text)
    column = window.tooltips("plot", x=x)
    for rank in step["ranks"]:
        text, = [each for each in column if each.startswith(f"Rank {rank['rank']}\n")]
        assert seconds_in(text) == rank["compute_s"]
    window.click("plot", *place_of(column, "Rank 2\n"))
    assert_highlighted(window, [2], expected)
    assert time_of(window) == step["time"]
    window.click("plot", 8, place_of(column, "Rank 6\n")[1], with_control=True)
    assert_highlighted(window, [2, 6], expected)
    assert window.texts("status") == [f"At step {step['index']}. Highlighted: ranks 2 and 6."]

    window.open_tab("Steps")
    step = expected["steps"][1]
    window.click("plot", *place_of(window.tooltips("plot"), f"Step {step['index']},"))
    assert time_of(window) == step["time"]
    assert_highlighted(window, [2, 6], expected)

    window.open_tab("Messages")
    window.choose("layer", "Messages")
    _, y = place_of(window.tooltips("plot", x=8), "Rank 0")
    peer, = expected["ranks"][0]["peers"]
    tooltip = f"Rank 0 to rank {peer['rank']}\nMessages: {peer['messages']:,}"
    window.click("plot", *window.tooltips("plot", y=y)[tooltip])
    assert_highlighted(window, [0, peer["rank"]], expected)

    window.click("clear")
    assert_highlighted(window, [], expected)


def test_the_heat_map_marks_paraviews_time_and_the_timeline_shows_who_waits(window):
    expected = report(TRACED, "--per-step")
    open_capture(window, TRACED)
    window.choose("role", "Developer")
    window.open_tab("Heat map")
    for step in (expected["steps"][10], expected["steps"][40]):
        window.run("setattr(simple.GetAnimationScene(), 'AnimationTime', time)", time=step["time"])
        assert f"Step {step['index']}," in window.tooltip_at("plot", window.marker_x("plot"), 30)

    def steps_shown():
        return set(re.findall(r"Step \d+", " ".join(window.tooltips("plot"))))

    assert len(steps_shown()) > 30
    window.turn_wheel("plot", 200, 30, 5)
    assert 4 <= len(steps_shown()) <= 11
    window.turn_wheel("plot", 200, 30, -9)

    window.open_tab("Timeline")
    busiest, = expected["findings"][0]["ranks"]
    _, y = place_of(window.tooltips("plot", x=8), f"Rank {1 - busiest}")
    lane = window.tooltips("plot", y=y)
    window.click("plot", *place_of(lane, f"Rank {1 - busiest} waits for rank {busiest}"))
    assert list(window.highlighted(READER)) == [str(1 - busiest)]


def test_reload_and_follow_take_up_appended_steps(window, tmp_path):
    case = Case.meshed("cavity", tmp_path / "cavity")
    case.control("endTime 0.1; writeInterval 1000;")
    case.add_functions("foamScope { type foamScope; libs (foamScope); flushInterval 0; }")
    case.solve()
    file, = case.captures.glob("0/*.fscope")
    data = file.read_bytes()
    file.unlink()
    counts = []

    def grow(tenths):
        with open(file, "ab") as out:
            out.write(data[out.tell():len(data) * tenths // 10])
        counts.append(len(report(file, "--per-step")["steps"]))

    def assert_is_current():
        window.wait_for(f" {counts[-1]} steps", "reportTitle")
        expected = report(file, "--per-step")
        last = pytest.approx(expected["steps"][-1]["time"])
        window.wait_until(lambda: times_of(window)[-1] == last)
        painted, top_of_colours = window.run("""
            shown = simple.Show(ours("FoamScopeOnMesh")[0])
            shown.Input.CellData["compute_s"].GetRange()[0], shown.LookupTable.RGBPoints[-4]""")
        assert painted == pytest.approx(expected["ranks"][0]["compute_s"])
        assert top_of_colours >= painted

    grow(6)
    paint_mesh(window, case.path, "Reconstructed Case")
    open_capture(window, file, "The capture is incomplete")
    assert_is_current()
    grow(8)
    window.click("reload")
    assert_is_current()

    window.run("simple.GetAnimationScene().GoToLast()")
    window.click("follow")
    grow(10)
    assert_is_current()
    window.click("follow")
    assert counts == sorted(set(counts)) and time_of(window) == times_of(window)[-1]
    assert not any("incomplete" in text for text in window.texts())

    file.unlink()
    window.click("reload")
    window.wait_for("cannot be read", "problem")
    assert " 20 steps" in window.texts("reportTitle")[0]


def test_damage_is_told_and_a_name_stays_text(window, tmp_path):
    file = tmp_path / "<b>a&amp;b.fscope"
    file.write_text("not a capture")
    open_capture(window, file, "cannot be read")
    assert file.name in window.drawn_texts("problem")[0]
    window.click("layout")
    assert window.texts("problem")[0].startswith("The layout was not built")

    data = bytearray(TRACED.read_bytes())
    data[len(data) // 2] ^= 0xFF
    file.write_bytes(data)
    problems = report(file)["problems"]
    assert any(file.name in problem for problem in problems)
    window.click("reload")
    window.wait_for(report(file)["verdict"])
    window.choose("role", "HPC")
    assert not window.texts("problem")
    assert {f"Note: {each}" for each in problems} <= set(window.drawn_texts("report"))
    assert file.name in window.run("as_drawn(widgets('reportTitle')[0].toolTip())")


def test_it_follows_the_pipeline_through_deletion_reset_and_state_files(window, spray, tmp_path):
    paint_mesh(window, spray)
    window.wait_for("sprayFoam")
    open_capture(window, spray)
    window.click("finding:1 highlight")
    window.run("simple.SaveState(file)", file=tmp_path / "state.pvsm")
    open_capture(window, TRACED)
    window.run("simple.Delete(simple.GetActiveSource())")
    window.wait_for("sprayFoam")

    window.click("finding:1 highlight")
    window.click("follow")
    window.run("simple.ResetSession()")
    window.wait_for("No capture is open")
    window.run("simple.LoadState(file)", file=tmp_path / "state.pvsm")
    window.run("[source.UpdatePipeline() for source in simple.GetSources().values()]")
    window.wait_for("sprayFoam")
    window.click("follow")
    window.click("finding:1 highlight")
    assert_highlighted(window, [7], report(spray))

    window.run("simple.SelectIDs([-1, 0], 'CELL', Source=ours('FoamScopeOnMesh')[0])")
    assert "Highlighted" not in window.texts("status")[0]
    assert window.highlighted(FILTER) and not window.highlighted(READER)


def test_many_ranks_in_a_narrow_dark_dock(window, tmp_path):
    capture = generated(tmp_path / "many", "--ranks", "130", "--steps", "4", "--slow-rank", "101",
                        "--trace-interval", "0")
    open_capture(window, capture.parent)
    window.choose("role", "HPC")
    assert "This capture was generated from a model, not measured." in window.texts()
    window.open_tab("Timeline")
    assert window.texts("note") == ["No step was traced."]
    window.open_tab("Heat map")
    window.click("plot", *place_of(window.tooltips("plot", x=200, spacing=1), "Rank 101\n"))
    assert list(window.highlighted(READER)) == ["101"]

    width = window.run("dock().width()")
    assert window.set_width(100) <= 320
    assert window.run("widgets('report')[0].horizontalScrollBar().maximum()") == 0
    for is_dark in (True, False):
        window.set_dark(is_dark)
        darkest, background, lightest = window.lightness("reportTitle")
        assert (background < 80 and lightest > 200) if is_dark else (
            background > 200 and darkest < 80)
    window.set_width(width)


def test_a_capture_on_a_server_is_said_to_be_there(window, display):
    command = ["env", f"DISPLAY={display}", "pvserver", "--dr", "--server-port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if "Accepting connection" in line)
            port = int(line.split(":")[-1])
            window.run("simple.Connect('localhost', port)", port=port)
            window.run("simple.FoamScopeReader(FileName=path)", path=SPRAY)
            window.wait_for("on a remote server")
            assert f"foamscope report {SPRAY}" in window.texts("notice")[0]
            window.run("simple.Connect()")
            window.wait_for("No capture is open")
        finally:
            server.kill()
