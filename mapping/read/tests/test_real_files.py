"""The readers, on what decomposePar and Scotch's own programs write."""

import re
import shutil
from collections import Counter

import pytest

from harness.cases import Case
from harness.programs import built, mpirun, run


def read(kind, path, check=True):
    return run([built("testing/print_input"), kind, path], path.parent, check)


def graph(kind, path):
    """The loads, and the weights by the ends of each edge."""
    rows = [line.split() for line in read(kind, path).stdout.splitlines()]
    return ([float(row[1]) for row in rows if row[0] == "load"],
            {(int(row[1]), int(row[2])): float(row[3]) for row in rows if row[0] == "edge"})


def decompose(case, split, *flags, extra=""):
    """Gives the graph that the log describes."""
    ranks = split[0] * split[1]
    (case.path / "system/decomposeParDict").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object d; }\n"
        f"numberOfSubdomains {ranks}; method hierarchical;\n"
        f"coeffs {{ n ({split[0]} {split[1]} 1); }}\n{extra}\n")
    log = run(["decomposePar", "-no-fields", *flags], case.path).stdout
    cells, faces = [0] * ranks, Counter()
    for rank, part in re.findall(r"^Processor (\d+)\n((?: +Number of .*\n)+)", log, re.M):
        cells[int(rank)] += int(re.search(r"cells = (\d+)", part)[1])
        for other, count in re.findall(r"shared with processor (\d+) = (\d+)", part):
            if int(rank) < int(other):
                faces[int(rank), int(other)] += int(count)
    assert faces
    return cells, faces


@pytest.fixture(scope="module")
def meshed(tmp_path_factory):
    return Case.meshed("cavity", tmp_path_factory.mktemp("meshed") / "case")


@pytest.fixture
def cavity(meshed, tmp_path):
    return meshed.copy(tmp_path / "case")


@pytest.mark.parametrize("settings, flags, written", [
    ("writeFormat ascii;", [], "processor5/constant/polyMesh/owner"),
    ("writeFormat binary;", [], "processor5/constant/polyMesh/owner"),
    ("writeCompression on;", [], "processor5/constant/polyMesh/owner.gz"),
    ("writeFormat ascii;", ["-fileHandler", "collated"], "processors6/constant/polyMesh/owner"),
    ("writeFormat binary;", ["-fileHandler", "collated", "-ioRanks", "(0 4)"],
     "processors6_4-5/constant/polyMesh/owner"),
])
def test_each_layout_gives_the_faces_and_cells_of_the_log(cavity, settings, flags, written):
    cavity.control(settings)
    expected = decompose(cavity, (3, 2), *flags)
    assert (cavity.path / written).exists()
    assert graph("case", cavity.path) == expected


def test_cyclic_patches_join_the_ranks_at_their_ends(cavity):
    cavity.append("system/blockMeshDict", """boundary (
        left { type cyclic; neighbourPatch right; faces ((0 4 7 3)); }
        right { type cyclic; neighbourPatch left; faces ((2 6 5 1)); });""")
    run(["blockMesh"], cavity.path)
    assert decompose(cavity, (2, 1)) == graph("case", cavity.path) == ([200, 200], {(0, 1): 40})


def test_regions_add_up_even_on_fewer_ranks(cavity):
    for region in "solid", "fluid":
        shutil.copytree(cavity.path / "constant/polyMesh",
                        cavity.path / "constant" / region / "polyMesh")
        shutil.copytree(cavity.path / "system", cavity.path / "system" / region,
                        ignore=shutil.ignore_patterns("solid", "fluid"))
        (cavity.path / "system" / region / "decomposeParDict").unlink()
        (cavity.path / "system" / region / "decomposeParDict").symlink_to("../decomposeParDict")
    decompose(cavity, (4, 1))  # The whole mesh, which then stays behind.
    (cavity.path / "constant/regionProperties").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object r; }\n"
        "regions (fluid (fluid) solid (solid));\n")
    expected = decompose(cavity, (4, 1), "-allRegions", extra="""regions { solid {
        numberOfSubdomains 2; method hierarchical; coeffs { n (1 2 1); } } }""")
    assert (cavity.path / "processor0/constant/polyMesh").exists()
    assert graph("case", cavity.path) == expected
    assert expected[0] == [300, 300, 100, 100]


def test_the_latest_mesh_of_the_newest_decomposition_counts(cavity, tmp_path):
    earlier = cavity.copy(tmp_path / "earlier")
    decompose(earlier, (3, 2), "-fileHandler", "collated")
    decompose(cavity, (2, 1))
    run([*mpirun(2), "refineMesh", "-parallel"], cavity.path)
    (earlier.path / "processors6").rename(cavity.path / "processors6")
    assert (cavity.path / "processor0/0.005/polyMesh").exists()
    assert graph("case", cavity.path) == ([800, 800], {(0, 1): 40})


def test_a_broken_decomposition_is_an_error(cavity):
    def error():
        return read("case", cavity.path, check=False).stderr

    assert "no processor directories; run decomposePar" in error()
    decompose(cavity, (4, 1))
    boundary = cavity.path / "processor0/constant/polyMesh/boundary"
    boundary.write_text(re.sub(r"nFaces +20;", "nFaces 19;", boundary.read_text()))
    assert "rank 0 has 19 faces towards rank 1, which has 20 towards it" in error()
    shutil.rmtree(cavity.path / "processor3")
    assert "'procBoundary2to3' leads to rank 3, but the last is 2" in error()
    shutil.rmtree(cavity.path / "processor1")
    assert "processor1/constant/polyMesh/boundary: no such file" in error()


@pytest.mark.parametrize("flag", ["-os", "-oc", "-om"])
def test_scotchs_grid_in_each_format(tmp_path, flag):
    run(["gmk_m2", "3", "2", "grid.grf"], tmp_path)
    run(["gcv", "-is", flag, "grid.grf", "converted"], tmp_path)
    edges = [(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)]
    assert graph("graph", tmp_path / "converted") == ([1] * 6, dict.fromkeys(edges, 1))
