"""foamscope report, on a stored real capture and on damaged copies of it."""

import json
import os
import re
from collections import Counter

import pytest
from pytest import approx

import reference_reader as reader
from harness.programs import ROOT, report, run
from reporting import (BLOCKS, CAPTURE, DATA, FIXTURES, ROLES, foamscope, saved, text,
                       with_run_facts, words)


def assert_contains(now, then, where="report"):
    """Keys may be added; nothing else may change."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_contains(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, value in enumerate(then):
            assert_contains(now[index], value, f"{where}[{index}]")
    else:
        assert now == (approx(then) if isinstance(then, float) else then), where


@pytest.mark.parametrize("capture", sorted(FIXTURES.glob("*/*.fscope")), ids=lambda path: path.stem)
def test_a_stored_capture_of_each_version_gives_its_stored_report(capture):
    assert_contains(report(capture), json.loads(capture.with_suffix(".json").read_text()))


def test_a_reader_written_from_the_docs_agrees():
    wall_ns, steps, bytes_by_call, iterations = Counter(), Counter(), Counter(), Counter()
    for block in BLOCKS:
        if block.kind == reader.RECORDS:
            records = reader.records(block.content)
            kinds = records.columns.get((0, 0, 0), [0] * records.count)
            steps[block.rank] += kinds.count(0)
            for (metric, subject, _), values in records.columns.items():
                total = sum(value for value, kind in zip(values, kinds) if kind != 1)
                if metric == 1:
                    wall_ns[block.rank] += total
                elif metric == 41 and block.rank == 0:
                    iterations[records.equations[subject][1]] += total
                elif metric == 61:
                    bytes_by_call[records.calls[subject]] += total
    found = report(CAPTURE)
    assert steps == {0: found["run"]["steps"], 1: found["run"]["steps"]}
    assert {rank["rank"]: rank["wall_s"] * 1e9 for rank in found["ranks"]} == approx(wall_ns)
    assert Counter({call["call"]: call["bytes"] for call in found["mpi"]}) == bytes_by_call
    assert {row["field"]: row["iterations"] for row in found["equations"]} == iterations
    sections = dict(reader.facts(next(b for b in BLOCKS if b.rank == 0).content))
    assert sections["run"]["program"] == found["run"]["program"] == "simpleFoam"


def test_the_block_shown_in_the_docs_is_a_real_one():
    example = (ROOT / "docs/format.md").read_text().split("## A real block")[1]
    shown = bytes.fromhex("".join(re.findall(r"^((?:[0-9a-f]{2} )+)", example, re.M)))
    assert shown in [DATA[block.start:block.end] for block in BLOCKS]


def test_json_has_the_public_keys_and_null_for_what_is_not_measured():
    found = report(CAPTURE)
    assert found["schema"] == 1
    assert {"ranks", "steps", "cells", "wall_s", "complete"} <= found["run"].keys()
    assert {"compute_s", "mpi_s", "io_s"} <= found["time"].keys()
    assert {"rank", "host", "cells", "compute_s", "mpi_s", "io_s"} <= found["ranks"][0].keys()
    assert {"call", "calls", "bytes", "time_s"} <= found["mpi"][0].keys()
    assert {"field", "solver", "solves", "iterations", "time_s", "mpi_s"} <= (
        found["equations"][0].keys())
    efficiency = found["efficiency"]
    assert efficiency["parallel"] == approx(
        efficiency["load_balance"] * efficiency["communication"])
    assert {efficiency["serialisation"], efficiency["transfer"], found["ranks"][0]["wait_s"],
            found["run"]["parcels"]} == {None}
    for key in ("trace", "waits", "critical_path", "samples", "components", "functions"):
        assert found[key] is None, key
    for key in ("events", "ipc", "flops_per_s", "cpu_migrations"):
        assert found["counters"][key] is None, key


def test_text_shows_the_figures_of_the_json():
    found = report(CAPTURE)
    shown = "".join(text("--role", role, "--full", "--per-step", CAPTURE) for role in ROLES)
    for title in ("phase", "equation", "MPI call", "rank", "scope", "message size", "peer", "step"):
        assert f"\nBy {title}" in shown
    assert re.search(rf"Load balance +{100 * found['efficiency']['load_balance']:.1f}%", shown)
    for row in found["equations"]:
        assert re.search(rf"{row['field']} +{row['solver']} +{row['solves']} +{row['iterations']} ",
                         shown)
    for value in (found["hosts"][0]["kernel"], found["run"]["versions"]["mpi"], "symGaussSeidel"):
        assert value in shown


@pytest.mark.parametrize("role, rank", zip(ROLES, ["core", "rank", "rank"]))
def test_a_cut_capture_says_what_is_missing(tmp_path, role, rank):
    file = saved(tmp_path, DATA[:BLOCKS[-1].start + 50])
    shown = words("--role", role, file)
    assert "The capture is incomplete" in shown
    assert f"{rank} {BLOCKS[-1].rank}: no end was recorded" in shown
    assert f"at byte {BLOCKS[-1].start}, a block is cut short" in shown
    assert not report(file)["run"]["complete"]
    assert report(file)["ranks"] == report(CAPTURE)["ranks"]


def test_damage_costs_only_its_block(tmp_path):
    lost = next(block for block in BLOCKS if block.kind == reader.RECORDS and block.rank == 1)
    data = bytearray(DATA)
    data[lost.end - 10] ^= 1
    found, whole = report(saved(tmp_path, data), "--per-step"), report(CAPTURE)
    count = reader.records(lost.content).count
    assert found["ranks"][0] == whole["ranks"][0]
    assert sum(len(step["ranks"]) == 1 for step in found["steps"]) == count - 1
    assert found["problems"][0].startswith(f"rank 1: missing records 0-{count - 1} ")
    assert "fails its checksum" in found["problems"][1]

    shared = [step["ranks"] for step in found["steps"] if len(step["ranks"]) == 2]
    useful = [sum(ranks[r]["wall_s"] - ranks[r]["mpi_s"] for ranks in shared) for r in (0, 1)]
    assert found["efficiency"]["estimated"]
    assert found["efficiency"]["load_balance"] == approx(sum(useful) / 2 / max(useful), rel=1e-2)
    assert found["efficiency"]["communication"] == approx(
        max(useful) / sum(ranks[0]["wall_s"] for ranks in shared), rel=1e-2)


def test_what_a_later_version_may_add_is_skipped(tmp_path):
    later = reader.encode_block(BLOCKS[0], b"anything", kind=900)
    found = report(saved(tmp_path, later + DATA + later))
    assert found["problems"] == [] and found["ranks"] == report(CAPTURE)["ranks"]


def test_a_stray_copy_is_not_counted_twice(tmp_path):
    saved(tmp_path, DATA)
    saved(tmp_path, DATA, "host copy.fscope")
    saved(tmp_path, b"notes", "other.fscope")
    found, whole = report(tmp_path), report(CAPTURE)
    assert (found["mpi"], found["solvers"]) == (whole["mpi"], whole["solvers"])
    assert len(found["problems"]) == 2


def test_a_run_that_has_only_started(tmp_path):
    file = saved(tmp_path, DATA[:BLOCKS[0].end])
    for role in ROLES:
        assert "No finished step" in text("--role", role, "--full", "--per-step", file)
    assert report(file)["core_hours"] is None
    assert report(file)["time"]["compute_s"] is None


@pytest.mark.parametrize("data, cause", [
    (b"", "empty"),
    (b"FoamFile { version 2.0; }\n" * 100, "not a foamscope capture"),
    (DATA[:100], "cut short"),
    (reader.encode_block(BLOCKS[0], b"", reader.FACTS, version=2), "format version 2"),
    (reader.encode_block(BLOCKS[0], b"\xff" * 8 + b"\x7f", reader.FACTS), "out of range"),
], ids=["empty", "foreign", "cut", "newer", "huge count"])
def test_a_file_with_nothing_to_read_is_an_error(tmp_path, data, cause):
    file = saved(tmp_path, data)
    result = foamscope("report", "--json", file)
    assert (result.returncode, result.stdout) == (2, "")
    assert str(file) in result.stderr and cause in result.stderr


def test_a_huge_foreign_file_is_refused_without_being_read(tmp_path):
    file = saved(tmp_path, b"", "volume.raw")
    os.truncate(file, 2**40)
    assert "not a foamscope capture" in foamscope("report", file).stderr


def test_names_stay_text(tmp_path):
    file = with_run_facts(tmp_path, case=b'\x1b[2J"\xff\n')
    for role in ROLES:
        assert ' on ?[2J"??: 2 ' in text("--role", role, file)
    assert report(file)["run"]["case"] == '\x1b[2J"\ufffd\n'


@pytest.mark.parametrize("arguments, says", [
    ([], "report"),
    (["frobnicate"], "frobnicate"),
    (["report", "--jsn"], "--jsn"),
    (["report", "absent"], "absent: no such file"),
    (["report", "docs"], "libs (foamScope)"),
    (["report", "--role", "manager"], "engineer, developer or hpc"),
    (["report", "--json", "--markdown"], "--markdown"),
    (["report", "--trace-events", "0"], "--trace-events"),
    (["report", "--trace-events", "-5"], "--trace-events"),
    (["report", "--trace-events", "many"], "--trace-events"),
    (["run"], "no program"),
    (["run", "--", "no-such-program"], "cannot run no-such-program"),
    (["run", "--flush-interval", "nan", "--", "true"], "--flush-interval"),
])
def test_bad_usage(arguments, says):
    result = foamscope(*arguments)
    assert result.returncode == 2 and says in result.stderr


@pytest.mark.parametrize("command", [[], ["report"], ["run"]])
def test_help_has_an_example(command):
    result = foamscope(*command, "--help")
    assert result.returncode == 0 and "Example" in result.stdout


def test_a_report_that_cannot_be_written_is_an_error():
    result = run(["sh", "-c", 'foamscope report "$0" >/dev/full', CAPTURE], ROOT, check=False)
    assert result.returncode == 2
