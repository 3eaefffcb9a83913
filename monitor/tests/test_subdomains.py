"""The geometry that each rank records, against the mesh's own files."""

import re

from pytest import approx

import checks
import reference_reader as reader
from harness.cases import MONITOR
from harness.programs import run


def recorded(case):
    """By rank and region."""
    file, = case.captures.glob("*/*")
    return {(block.rank, entries["region"]): entries
            for block in reader.blocks(file.read_bytes()) if block.kind == reader.FACTS
            for name, entries in reader.facts(block.content) if name == "subdomain"}


def assert_describes(entries, mesh):
    points = re.findall(r"\((\S+) (\S+) (\S+)\)", (mesh / "points").read_text())
    axes = [list(map(float, axis)) for axis in zip(*points)]
    assert f"nCells:{entries['cells']} " in (mesh / "owner").read_text()
    for key, reduce in ("min", min), ("max", max), ("centre", lambda axis: sum(axis) / len(axis)):
        assert list(map(float, entries[key].split())) == approx(list(map(reduce, axes))), key


def test_each_region_of_a_serial_run(short_case):
    case = short_case("multiRegionHeater")
    case.control("stopAt nextWrite; writeControl timeStep; writeInterval 1;")
    case.add_functions(MONITOR)
    case.solve()
    found = recorded(case)
    assert len(found) == 5
    for (_, region), entries in found.items():
        assert_describes(entries, case.path / "constant" / region / "polyMesh")


def test_a_rank_without_cells_under_floating_point_traps(short_case):
    case = short_case("cavity", 2)
    case.append("system/decomposeParDict", "method manual; coeffs { dataFile ranks; }")
    case.append("constant/ranks", "FoamFile { version 2.0; format ascii; class labelList; "
                "object ranks; }\n400{0}")
    run(["decomposePar", "-force"], case.path)
    case.add_functions(MONITOR)
    result = run(case.command(), case.path, env={"FOAM_SIGFPE": "true"})
    assert "trapping enabled" in result.stdout and checks.warnings(result) == []
    found = recorded(case)
    assert_describes(found[0, ""], case.path / "processor0/constant/polyMesh")
    assert found[1, ""] == {"region": "", "cells": "0"}
