"""What captures record of the single-copy transport, and how the reports show it."""

import html
import re

import pytest

import reference_reader as reader
from harness.cases import MONITOR
from harness.programs import ROOT, built, mpirun, report, run
from harness.transport import slab, with_component
from reporting import CAPTURE, text, words

STORED = ROOT / "analysis/findings/tests/fixtures"
SERVED = STORED / "blocks-by-turns.cured.fscope"


def moved(engines, key="bytes"):
    return sum(engine[key] for engine in engines)


@pytest.mark.open_mpi
def test_the_engines_bytes_are_those_that_the_program_sent(tmp_path):
    size, rounds = 2**20 + 3, 7
    pasted = report(SERVED)["transport"]
    run([*mpirun(2), *pasted["settings"].split(), "foamscope", "run", "--transport", "cma", "--",
         built("testing/large_blocks"), "turns", size, rounds], tmp_path)
    found = report(tmp_path)
    assert (found["transport"]["mode"], found["transport"]["verdict"]) == ("cma", "served")
    (cma,) = [engine for engine in found["transport"]["engines"] if engine["from_bytes"]]
    assert (cma["engine"], cma["messages"], cma["bytes"]) == ("cma", 2 * rounds, 2 * rounds * size)
    assert cma["from_bytes"] == pasted["engines"][2]["from_bytes"] != 65536
    assert [moved(rank["engines"]) for rank in found["ranks"]] == [rounds * size] * 2
    assert moved(report(tmp_path, "--ranks", "1")["transport"]["engines"]) == rounds * size


@pytest.mark.open_mpi
def test_the_function_object_alone_records_each_step_under_plain_settings(tmp_path):
    case = slab(tmp_path / "case", 16, 3)
    case.add_functions(MONITOR)
    run([*mpirun(2), *with_component(engine="cma", cma_from=4096), "icoFoam", "-parallel"],
        case.path)
    transport = report(case.path)["transport"]
    assert (transport["verdict"], transport["measured"]) == ("served", False)
    assert transport["engines"][2]["from_bytes"] == 4096
    # Only the halos of U are that large.
    step = report(case.path, "--steps", "2")["transport"]["engines"]
    assert 0 < moved(step) == moved(step, "messages") * 16 * 16 * 24 < moved(transport["engines"])


def test_what_auto_sent_to_measure_is_not_the_programs():
    found = report(SERVED)
    (sends,) = [call for call in found["mpi"] if call["call"] == "MPI_Send"]
    engines = found["transport"]["engines"]
    assert found["transport"]["measured"] and found["transport"]["gain_s"] is None
    assert (moved(engines, "messages"), moved(engines)) == (sends["calls"], sends["bytes"])
    assert 0.3 < moved(engines, "helped_bytes") / moved(engines) < 0.7


def test_a_reader_written_from_the_docs_finds_the_same_bytes():
    data = SERVED.read_bytes()
    columns = [reader.records(block.content).columns
               for block in reader.blocks(data) if block.kind == reader.RECORDS]
    assert [engine["bytes"] for engine in report(SERVED)["transport"]["engines"]] == [
        sum(sum(block.get((121, engine, 0), [])) for block in columns) for engine in range(3)]


def test_each_form_of_the_hpc_report_has_the_engine_and_its_settings_on_one_line(tmp_path):
    transport = report(SERVED)["transport"]
    assert transport["settings"].endswith(
        f"--mca btl_foamscope_cma_from {transport['engines'][2]['from_bytes']}")
    text("--html", tmp_path / "page.html", SERVED)
    for shown in (text("--role", "hpc", SERVED), text("--role", "hpc", "--markdown", SERVED),
                  html.unescape((tmp_path / "page.html").read_text())):
        assert transport["settings"] in shown
        assert re.search(r"By senders.*?cma.*?2,000", shown, re.S)


def test_pitz_dailys_halos_are_too_small_with_traces_or_without():
    for capture in (STORED / "pitzDaily.fscope", CAPTURE):
        found = report(capture)
        transport = found["transport"]
        assert transport["cause"] == "too_small" and transport["large_share"] < 0.01
        assert 300 < transport["mean_local_bytes"] < 700
        assert transport["engines"] is transport["measured"] is found["ranks"][0]["engines"] is None
        assert (transport["transfer"] is None) == (found["trace"] is None)
        for role in ("developer", "hpc"):
            assert words("--role", role, capture).count(transport["reason"]) == 1
