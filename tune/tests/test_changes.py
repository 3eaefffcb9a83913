"""Each kind of change is made whatever its speed, checked, applied, and then seen in a real run."""

import re

import pytest

from harness.cases import MONITOR, Case
from harness.cluster import cluster
from harness.programs import built, report, run


def force(case, end_time, *words, runner=run):
    """Returns the rulings, and the command."""
    *rulings, command = runner([built("testing/force_changes"), built("bin/foamscope"), case.path,
                                end_time, *words], case.path).stdout.splitlines()
    return rulings, command


def courant_numbers(log):
    return [float(number) for number in re.findall(r"Courant Number mean: (\S+)", log)]


def decompose(case, ranks, entries):
    (case.path / "system/decomposeParDict").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object d; }\n"
        f"numberOfSubdomains {ranks};\n{entries}\n")
    run(["decomposePar"], case.path)
    return Case(case.tutorial, case.path, ranks)


@pytest.mark.parametrize("storage", ["", "writeCompression on;",
                                     "writeFormat binary; OptimisationSwitches "
                                     "{ fileHandler collated; maxThreadFileBufferSize 0; }"],
                         ids=["serial", "gzipped", "collated"])
def test_a_renumbered_case_goes_on_from_its_first_and_its_latest_time(
        cavity, tmp_path, contents, storage):
    run(["renumberMesh", "-overwrite", "-renumber-method", "random"], cavity.path)
    cavity.append("0/U", "// my own note")
    cavity.control(f"endTime 0.02; writeInterval 2; writePrecision 12; {storage}")
    cavity.add_functions(MONITOR)
    case = decompose(cavity, 2, "method scotch;") if storage else cavity
    case.solve()
    case.control("endTime 0.04;")
    original = case.copy(tmp_path / "original")
    assert force(case, "0.04", "renumber")[0] == ["counts"]
    assert "// my own note" in (case.path / "0/U").read_text()
    assert not list(case.path.glob("0.01")) + list(case.path.glob("processor*/0.01"))

    tuned, old = case.copy(tmp_path / "tuned"), original.copy(tmp_path / "old")
    for start in ("startFrom latestTime;", "startFrom startTime;"):
        for each in (tuned, old):
            each.control(start)
        numbers = courant_numbers(tuned.solve().stdout)
        assert len(numbers) >= 4
        assert numbers == pytest.approx(courant_numbers(old.solve().stdout), rel=1e-3)
    spans = [report(each.path)["ranks"][0]["face_span"] for each in (tuned, old)]
    assert 3 * spans[0] < spans[1]

    run([case.path / "foamScope.backup/tune/restore"], tmp_path)
    assert contents(case.path) == contents(original.path)


@pytest.mark.open_mpi
def test_changes_to_a_parallel_run_take_effect(cavity, foam_value):
    cavity.control("endTime 0.02; writeInterval 4;")
    # Measured weights cut the mesh anew in each run, and at the tutorial's tolerances that shows.
    cavity.append("system/fvSolution", "solvers { p { tolerance 1e-9; relTol 1e-3; } "
                  "pFinal { tolerance 1e-9; } U { tolerance 1e-9; } }")
    case = decompose(cavity, 2, "method scotch; coeffs { processorWeights (3 1); }")
    words = ["hierarchical", "weigh the cells", "decompose by scotch", "last solve: GAMG with DIC",
             "processorAgglomerator", "nPoll", "collectives", "binary", "--bind-to none",
             "freed memory", "transport"]
    rulings, command = force(case, "0.02", *words)
    assert rulings == ["counts"] * len(words)
    assert "processorWeights" not in (case.path / "system/decomposeParDict").read_text()
    assert not (case.path / "0/foamScopeCost").exists()
    assert foam_value(case, "system/fvSolution", "solvers/p/solver") == "PCG"
    assert re.match(r"mpirun --bind-to none -n 2 env GLIBC_TUNABLES=\S+ \S+ run --transport",
                    command)

    log = run(["sh", "-c", command], case.path).stdout
    assert "GAMG:  Solving for p" in log and "DICPCG:  Solving for p" in log
    found = report(case.path)
    assert all(abs(rank["cells"] - 200) < 10 for rank in found["ranks"])
    control = found["facts"]["control"][0]
    assert (control["nPollProcInterfaces"], control["writeFormat"]) == ("-1", "binary")
    assert found["collectives"]["mode"] != "off"


def test_measured_cost_gives_a_slow_rank_fewer_cells(cavity):
    library = built("testing/libtestAction.so")
    cavity.add_functions(f'slow {{ type testAction; libs ("{library}"); '
                         "step 2; rank 1; seconds 0.3; action none; }")
    case = decompose(cavity, 2, "method simple; coeffs { n (2 1 1); }")
    assert force(case, "0.02", "weigh the cells")[0] == ["counts"]
    cells = re.findall(r"Number of cells = (\d+)",
                       run(["decomposePar", "-force"], case.path).stdout)
    assert int(cells[1]) < 150 < 250 < int(cells[0])


@pytest.mark.many_ranks
def test_placement_puts_neighbours_on_one_host(cavity):
    case = decompose(cavity, 4, "method simple; coeffs { n (4 1 1); }")
    with cluster("2,2", rate_mbit=0, site_rate_mbit=0) as hosts:
        def by_node(command, folder):
            return hosts.run(command, folder, env={"OMPI_MCA_rmaps_base_mapping_policy": "node"})
        assert force(case, "0.02", "foamscope map", runner=by_node)[0] == ["counts"]
    boundaries = [(case.path / f"processor{rank}/constant/polyMesh/boundary").read_text()
                  for rank in range(4)]
    pairs = re.findall(r"procBoundary(\d)to(\d)", "".join(boundaries))
    assert len(pairs) == 6 and sum(int(a) % 2 != int(b) % 2 for a, b in pairs) == 2


def test_regions_are_renumbered_compared_and_unlinked(tmp_path, foam_value):
    case = Case.meshed("multiRegionHeater", tmp_path / "heater")
    shared = case.path / "system/leftSolid/fvSolution"
    shared.unlink()
    shared.symlink_to("../heater/fvSolution")
    for region in ("topAir", "bottomWater"):  # The air's velocity depends on the cells' order.
        case.append(f"system/{region}/fvSolution", "PIMPLE { frozenFlow true; }")
    before = (case.path / "constant/heater/polyMesh/owner").read_bytes()
    assert force(case, "0.1", "renumber", "h in heater: PCG with FDIC")[0] == ["counts", "counts"]
    assert (case.path / "constant/heater/polyMesh/owner").read_bytes() != before
    assert [foam_value(case, f"system/{region}/fvSolution", "solvers/h/preconditioner")
            for region in ("heater", "leftSolid")] == ["FDIC", "DIC"]
    case.control("endTime 0.004;")
    assert case.solve().stdout.rstrip().endswith("End")
