"""FoamScopeReader in the real pvpython, pvbatch and pvserver, against foamscope report --json."""

import json
import math
import os
import random
import re
import signal
import subprocess

import pytest

from harness.programs import ROOT, built, report, run
from harness.viewer import run_script

PRELUDE = """
    import os, pathlib
    from paraview import servermanager, simple

    PORTS = ["Graph", "Ranks", "Steps", "Scopes", "Equations", "Findings"]

    def columns(data):
        arrays = map(data.GetAbstractArray, range(data.GetNumberOfArrays()))
        return {array.GetName(): [array.GetValue(at) for at in range(array.GetNumberOfValues())]
                for array in arrays}

    def graph(reader):
        data = servermanager.Fetch(reader)
        cells = range(data.GetNumberOfCells())
        return {**columns(data.GetCellData()),
                "bounds": [list(data.GetCell(cell).GetBounds()) for cell in cells]}

    def table(reader, name, time):
        port = PORTS.index(name)
        executive = reader.GetClientSideObject().GetExecutive()
        executive.UpdateInformation()
        executive.GetOutputInformation(port).Set(executive.UPDATE_TIME_STEP(), time)
        executive.Update(port)
        return columns(reader.GetClientSideObject().GetOutputDataObject(port).GetRowData())

    def times(reader):
        reader.UpdatePipelineInformation()
        return list(reader.GetProperty("TimestepValues"))

    def summary(reader):
        steps = times(reader)
        reader.UpdatePipeline(steps[-1] if steps else 0)
        sizes = map(reader.SMProxy.GetDataInformation, range(len(PORTS)))
        return {"times": steps, "notes": reader.GetPropertyValue("Notes"),
                "error": reader.GetPropertyValue("Error"),
                "sizes": [size.GetNumberOfCells() + size.GetNumberOfRows() for size in sizes]}
"""

SESSION = """
    reader = simple.OpenDataFile(given["file"])
    found["opened"] = {**summary(reader), "proxy": reader.GetXMLName(), "graph": graph(reader),
                       "ports": [reader.GetOutputPortName(port) for port in range(6)],
                       "case": [reader.GetPropertyValue(name) for name in ("Case", "CaseType")]}
    for span in ("Whole run", "Per step", "Cumulative"):
        reader.Span = span
        found[span] = [{name: table(reader, name, time) for name in PORTS[1:]}
                       for time in times(reader)]
    found["by name"] = [summary(simple.FoamScopeReader(FileName=name)) for name in given["names"]]

    bar, progress = servermanager.ActiveConnection.Session.GetProgressHandler(), []
    hosts = simple.FoamScopeReader(registrationName="hosts")
    hosts.GetClientSideObject().AddObserver("ProgressEvent", lambda source, _: progress.append(
        source.GetProgressText() if bar.GetEnableProgress() else None))
    hosts.FileName = given["host file"]
    hosts.UpdatePipelineInformation()
    progress = [*progress, bar.GetEnableProgress()]
    found["hosts"] = {"progress": list(progress), **summary(hosts), "graph": graph(hosts)}
    for name, value in (("Links", "Between hosts"), ("LinkLimit", 3), ("TubesBy", "Wait")):
        setattr(hosts, name, value)
        found[name] = {**summary(hosts), "graph": graph(hosts)}
    simple.SaveState("state.pvsm")
    simple.ResetSession()
    simple.LoadState("state.pvsm")
    hosts = simple.FindSource("hosts")
    found["from state"] = {**summary(hosts), "graph": graph(hosts)}

    found["bad"] = {name: summary(simple.FoamScopeReader(FileName=path))
                    for name, path in given["bad"].items()}

    growing, whole = pathlib.Path("growing.fscope"), pathlib.Path(given["finished"]).read_bytes()
    growing.write_bytes(b"")
    reader = simple.FoamScopeReader(FileName=str(growing))
    found["growing"] = [summary(reader)]
    for share, reload in ((0.5, reader.Reload), (0.8, reader.Reload),
                          (1, lambda: simple.ReloadFiles(reader))):
        growing.write_bytes(whole[:int(share * len(whole))])
        reader.Scale = 1 + share
        found["growing"].append(summary(reader))
        reload()
        found["growing"].append(summary(reader))
    growing.unlink()
    reader.Reload()
    found["gone"] = summary(reader)
"""

IN_PARALLEL = """
    reader = simple.FoamScopeReader(FileName=given["capture"])
    found.update(summary(reader), graph=graph(reader))
    found["processes"] = servermanager.ActiveConnection.GetNumberOfDataPartitions()
    over_time = simple.PlotDataOverTime(Input=simple.OutputPort(reader, 1),
                                        FieldAssociation="Rows")
    over_time.UpdatePipeline()
    found["rows over time"] = over_time.GetDataInformation().GetNumberOfRows()
    found["missing"] = summary(simple.FoamScopeReader(FileName="missing.fscope"))
"""
FIGURES = ("compute_s", "mpi_s", "io_s", "wait_s", "caused_s", "cells", "resident_bytes")


def rows(table):
    return [dict(zip(table, values)) for values in zip(*table.values())]


def as_text(found):
    """In which one NaN equals another."""
    return json.dumps(found, sort_keys=True)


def links(graph):
    return [cell for cell in rows(graph) if cell["rank"] < 0]


def assert_same(got, reported, keys):
    assert len(got) == len(reported) > 0
    for row, expected in zip(got, reported):
        wanted = {key: math.nan if expected[key] is None else expected[key] for key in keys}
        assert {key: row[key] for key in keys} == pytest.approx(wanted, abs=1e-9, nan_ok=True)


def bytes_between(reported):
    pairs = {}
    for rank in reported["ranks"]:
        for peer in rank["peers"]:
            pair = tuple(sorted((rank["rank"], peer["rank"])))
            pairs[pair] = pairs.get(pair, 0) + peer["bytes"]
    return {pair: size for pair, size in pairs.items() if size and pair[0] != pair[1]}


@pytest.fixture(scope="module")
def file(recorded_case):
    return next(recorded_case.captures.glob("*/*.fscope"))


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """12 ranks on 3 hosts."""
    folder = tmp_path_factory.mktemp("generated")
    run([built("testing/generate_capture"), "--ranks=12", "--ranks-per-host=4", "--steps=20",
         "--trace-interval=2", "--slow-rank=5", folder / "capture"], folder)
    return folder / "capture"


@pytest.fixture(scope="module")
def bad(file, tmp_path_factory):
    whole, chance = file.read_bytes(), random.Random(4)
    contents = {"empty": b"", "foreign": b"\x89PNG\r\n" + chance.randbytes(5000),
                "cut": whole[:-100]}
    for number in range(12):
        at = chance.randrange(len(whole) - 64)
        contents[f"damaged {number}"] = whole[:at] + chance.randbytes(64) + whole[at + 64:]
    paths = {name: tmp_path_factory.mktemp("bad") / f"{name}.fscope"
             for name in [*contents, "missing"]}
    for name, content in contents.items():
        paths[name].write_bytes(content)
    return paths


@pytest.fixture(scope="module")
def session(recorded_case, file, generated, bad):
    """It has no display."""
    return run_script(PRELUDE + SESSION, {
        "file": file, "names": [recorded_case.path, file.parent], "bad": bad,
        "host file": sorted(generated.iterdir())[1],
        "finished": ROOT / "analysis/findings/tests/fixtures/motorBike.fscope"})


def test_a_file_a_directory_and_a_case_open_alike(session, recorded_case):
    opened = session.found["opened"]
    assert opened["proxy"] == "FoamScopeReader"
    assert opened["ports"] == ["Graph", "Ranks", "Steps", "Scopes", "Equations", "Findings"]
    assert opened["times"] == list(range(1, 13))
    assert opened["case"] == [str(recorded_case.path), "Decomposed Case"]
    for other in session.found["by name"]:
        assert other == {key: opened[key] for key in other}
    assert str(recorded_case.path) not in session.messages


@pytest.mark.parametrize("span, step", [("Whole run", 0), ("Whole run", -1), ("Cumulative", -1)])
def test_the_tables_have_the_figures_of_the_report(session, recorded_report, span, step):
    tables = {name: rows(table) for name, table in session.found[span][step].items()}
    assert_same(tables["Ranks"], recorded_report["ranks"], ["rank", *FIGURES])
    assert_same(tables["Scopes"], recorded_report["scopes"], ["name", "time_s", "self_s", "mpi_s"])
    assert_same(tables["Equations"], recorded_report["equations"],
                ["field", "solver", "solves", "iterations", "time_s"])
    assert_same(tables["Findings"], recorded_report["findings"], ["id", "severity", "gain_s"])
    assert [row["time"] for row in tables["Steps"]] == list(range(1, 13))


def test_a_step_has_the_figures_of_a_report_on_that_step(session, recorded_case):
    step = session.found["Per step"][4]
    reported = report(recorded_case.path, "--time", "5:5")
    assert_same(rows(step["Ranks"]), reported["ranks"], ["compute_s", "mpi_s", "io_s"])
    assert {row["field"]: row["iterations"] for row in rows(step["Equations"])} == {
        row["field"]: row["iterations"] for row in reported["equations"]}
    assert step["Steps"]["compute_s"][4] == pytest.approx(reported["time"]["compute_s"])


def test_the_cumulative_figures_are_the_sums_of_the_steps(session):
    for rank in range(4):
        each, sums = ([tables["Ranks"]["compute_s"][rank] for tables in session.found[span]]
                      for span in ("Per step", "Cumulative"))
        assert sums[6] == pytest.approx(sum(each[:7]))


def test_the_graph_has_a_ball_in_each_subdomain_and_a_tube_for_each_pair(
        session, recorded_case, recorded_report):
    graph = session.found["opened"]["graph"]
    balls = rows(graph)[:4]
    assert_same(balls, recorded_report["ranks"], ["rank", *FIGURES])
    for ball in balls:
        mesh = recorded_case.path / f"processor{ball['rank']}/constant/polyMesh"
        text = (mesh / "points").read_text()
        points = [list(map(float, point)) for point in re.findall(r"\((\S+) (\S+) (\S+)\)", text)]
        assert [sum(ball["bounds"][at:at + 2]) / 2 for at in (0, 2, 4)] == pytest.approx(
            [sum(axis) / len(points) for axis in zip(*points)], abs=1e-5)
        assert 0.002 < ball["bounds"][1] - ball["bounds"][0] < 0.025  # The channel is 0.05 high.
    assert {(link["rank_a"], link["rank_b"]): link["bytes"]
            for link in links(graph)} == bytes_between(recorded_report)


def test_the_file_of_one_host_opens_all_and_links_between_hosts_are_arched(session, generated):
    found, reported = session.found["hosts"], report(generated)
    cells = rows(found["graph"])
    assert_same(cells[:12], reported["ranks"], ["rank", "compute_s"])
    assert "generated" in found["notes"]
    assert {link["between_hosts"] for link in cells[12:]} == {0, 1}
    leaves_its_ends = set()
    for link in cells[12:]:
        a, b = (reported["ranks"][link[end]]["host"] for end in ("rank_a", "rank_b"))
        assert (link["between_hosts"], link["host"] < 0) == (a != b, a != b)
        ends = list(zip(cells[link["rank_a"]]["bounds"], cells[link["rank_b"]]["bounds"]))
        if any(link["bounds"][at] < min(ends[at]) or link["bounds"][at + 1] > max(ends[at + 1])
               for at in (0, 2, 4)):
            leaves_its_ends.add(link["between_hosts"])
    assert leaves_its_ends == {1}


def test_the_progress_bar_is_on_while_a_capture_opens(session):
    *tasks, is_still_on = session.found["hosts"]["progress"]
    assert tasks[0] == "Reading the capture" and all(tasks) and not is_still_on


def test_the_links_can_be_chosen_and_limited(session):
    between = [link["bytes"] for link in links(session.found["hosts"]["graph"])
               if link["between_hosts"]]
    by_bytes = {name: [link["bytes"] for link in links(session.found[name]["graph"])]
                for name in ("Links", "LinkLimit")}
    assert by_bytes == {"Links": between, "LinkLimit": sorted(between, reverse=True)[:3]}
    assert f"heaviest 3 of {len(between)} links" in session.found["LinkLimit"]["notes"]
    waits = links(session.found["TubesBy"]["graph"])
    assert len(waits) == 3 and all(5 in (link["rank_a"], link["rank_b"]) for link in waits)


def test_a_state_file_brings_back_the_same_graph(session):
    assert as_text(session.found["from state"]) == as_text(session.found["TubesBy"])


@pytest.mark.parametrize("name", ["missing", "empty", "foreign"])
def test_what_is_no_capture_gives_one_error_and_no_data(session, bad, name):
    found = session.found["bad"][name]
    said = run(["foamscope", "report", bad[name]], ROOT, check=False).stderr
    assert found["error"].startswith(str(bad[name])) and found["error"] in said
    assert session.messages.count(found["error"]) == 1
    assert (found["times"], found["sizes"]) == ([], [0] * 6)


def test_a_damaged_capture_gives_what_the_report_finds_intact_and_a_warning(session, bad):
    for name in [name for name in bad if name.startswith(("damaged", "cut"))]:
        found, reported = session.found["bad"][name], report(bad[name])
        assert len(found["times"]) == reported["run"]["steps"]
        assert all(problem in found["notes"] for problem in reported["problems"])
        assert f"{bad[name]}: the capture is damaged or not finished" in session.messages


def test_a_growing_capture_holds_still_until_it_is_reloaded(session):
    steps = [len(found["times"]) for found in session.found["growing"]]
    assert steps[1::2] == steps[0:-1:2]
    assert 0 == steps[0] < steps[2] <= steps[4] <= steps[6] == 30
    assert ["incomplete" in found["notes"] for found in session.found["growing"][2::2]] == [
        True, True, False]
    assert session.messages.count("growing.fscope: the capture is damaged or not finished") == 1
    assert "no such file" in session.found["gone"]["error"]
    assert session.found["gone"]["sizes"] == [0] * 6


def assert_as_in_serial(found, session):
    assert found["processes"] == 2
    for key in ("times", "notes", "sizes", "graph"):
        assert as_text(found[key]) == as_text(session.found["opened"][key])
    assert found["rows over time"] == 12
    assert "no such file" in found["missing"]["error"]


def test_two_ranks_of_pvbatch_give_each_row_and_shape_once(session, file):
    done = run_script(PRELUDE + IN_PARALLEL, {"capture": file}, ranks=2)
    assert_as_in_serial(done.found, session)
    assert done.messages.count("foamscope:") == 1


def test_only_the_first_rank_of_a_pvserver_needs_the_capture(session, recorded_case, tmp_path):
    server = ["pvserver", "--dr", "--hostname=localhost", "--server-port=0", "--timeout=2"]
    command = ["mpirun", "-n", "1", "-wdir", recorded_case.path, *server, ":",
               "-n", "1", "-wdir", tmp_path, *server]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.STDOUT, start_new_session=True,
                          env={**os.environ, "DISPLAY": ""}) as process:
        try:
            port = next(line for line in process.stdout if "Accepting" in line).split(":")[-1]
            connect = f"\n    simple.Connect('localhost', {int(port)})\n"
            done = run_script(PRELUDE + connect + IN_PARALLEL, {"capture": "."})
            said = process.communicate(timeout=30)[0]
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
    assert_as_in_serial(done.found, session)
    assert process.returncode == 0 and "no capture is here" not in said + done.messages


def test_the_plugin_names_no_mpi_python_or_folder_of_openfoam():
    plugin = built("lib/paraview/FoamScope/FoamScope.so")
    entries = run(["readelf", "--dynamic", plugin], ROOT).stdout
    assert "libvtkCommonCore" in entries
    assert not re.search(r"\[lib(mpi|python)", entries)
    assert os.environ["WM_PROJECT_DIR"] not in entries
