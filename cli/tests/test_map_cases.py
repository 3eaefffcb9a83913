"""foamscope map on real OpenFOAM cases, and renumbering with the real decomposePar."""

import re
import shutil

import pytest

from harness.cases import MONITOR, Case
from harness.cluster import cluster
from harness.placements import cube, in_blocks, written_fields
from harness.programs import report, run
from mapped import commands_in, files_of, mapped, printed, refusal, said

SIDE = 8
NUMBERS = [5, 0, 7, 2, 4, 1, 6, 3]  # Of the slabs, along z.


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    case = cube(tmp_path_factory.mktemp("cube") / "cube", SIDE, steps=2)
    case.append("system/fvSolution",
                "solvers { p { maxIter 2; } pFinal { maxIter 2; } U { maxIter 1; } }")
    return case


@pytest.fixture
def slabs(whole, tmp_path):
    return in_blocks(whole.copy(tmp_path / "old&case"), SIDE, (1, 1, 8), NUMBERS)


def labels_in(path):
    return [int(label) for label in re.search(r"\d+\s*\(([\d\s]*)\)", path.read_text())[1].split()]


def cells_of(case, ranks, region=""):
    return [labels_in(case / f"processor{rank}/constant/{region}/polyMesh/cellProcAddressing")
            for rank in range(ranks)]


def decompose_in_ascii(folder, result):
    with open(folder / result["renumbered"]["case"] / "system/controlDict", "a") as control:
        control.write("writeFormat ascii; writeCompression off;\n")
    for command in result["commands"][:-1]:
        run(["sh", "-c", command.replace("-fileHandler collated", "")], folder)


def test_a_case_that_never_ran_is_mapped_by_its_faces(slabs):
    before = files_of(slabs.path)
    result = mapped(slabs.path.parent, "old&case", "--nodes", "a,b", "--cores", "4")
    assert (result["traffic"]["by"], result["traffic"]["volume"]) == ("faces", 7 * SIDE ** 2)
    assert result["present"]["cut"] == [0, 7 * SIDE ** 2]
    assert result["cut"] == [6 * SIDE ** 2, SIDE ** 2]
    assert result["commands"][0].endswith("icoFoam -parallel -case 'old&case'")
    assert files_of(slabs.path) == before
    assert "the machine must be given" in refusal(slabs.path)


@pytest.mark.parametrize("entries, flags, machine", [
    ("writeFormat ascii;", "", "4:2"),
    ("writeFormat ascii; writeCompression on;", "", "4:8"),
    ("writeFormat binary;", "", "2:2"),
    ("writeFormat binary;", "-fileHandler collated", "2:4"),
])
def test_each_new_subdomain_has_the_cells_that_were_sent_there(slabs, entries, flags, machine):
    folder = slabs.path.parent
    slabs.control(entries)
    for processor in slabs.path.glob("processor*"):
        shutil.rmtree(processor)
    run(["decomposePar", *flags.split()], slabs.path)
    before = files_of(slabs.path)
    result = mapped(folder, "old&case", "--hierarchy", machine, "--renumber", "new&case")
    assert files_of(slabs.path) == before
    assert all(flags in command for command in result["commands"])

    decompose_in_ascii(folder, result)
    cells, numbers = cells_of(folder / "new&case", 8), result["renumbered"]["numbers"]
    for slab, old in enumerate(NUMBERS):
        assert cells[numbers[old]] == list(range(slab * SIDE ** 2, (slab + 1) * SIDE ** 2))
        assert result["present"]["placement"][numbers[old]] == result["placement"][old]
    again = mapped(folder, "new&case", "--hierarchy", machine, "--strategy", "linear")
    assert again["cost"] == result["cost"] < result["present"]["cost"]


def test_every_region_is_renumbered(tmp_path):
    case = Case.meshed("multiRegionHeater", tmp_path / "old")
    case.control("writeFormat ascii;")
    case.decomposed(4)
    result = mapped(tmp_path, "old", "--hierarchy", "2:2", "--strategy", "round-robin",
                    "--renumber", "new")
    numbers = result["renumbered"]["numbers"]
    assert numbers == [0, 2, 1, 3]
    decompose_in_ascii(tmp_path, result)
    for region in ("bottomWater", "topAir", "heater", "leftSolid", "rightSolid"):
        new = cells_of(tmp_path / "new", 4, region)
        assert [new[number] for number in numbers] == cells_of(case.path, 4, region)


def test_a_case_that_cannot_be_renumbered_is_left_alone(slabs):
    flags = ("--hierarchy", "4:2", "--renumber")
    assert "it exists" in refusal(slabs.path, *flags, "system")
    assert "Without --dry-run" in said(slabs.path, *flags, "new", "--dry-run")
    mesh = slabs.path / "processor3/constant/polyMesh"
    shutil.copy(slabs.path / "processor2/constant/polyMesh/cellProcAddressing", mesh)
    assert "which is already taken" in refusal(slabs.path, *flags, "new")
    (mesh / "cellProcAddressing").unlink()
    assert "reconstructParMesh -constant" in refusal(slabs.path, *flags, "new")
    run(["decomposePar", "-force"], slabs.path)
    run(["renumberMesh", "-overwrite"], slabs.path)
    assert "written for another mesh" in refusal(slabs.path, *flags, "new")
    assert not (slabs.path / "new").exists()


def test_the_new_case_starts_where_the_old_would_and_shares_no_file(slabs):
    for time in ("1", "2"):
        shutil.copytree(slabs.path / "0", slabs.path / time)
    (slabs.path / "constant").rename(slabs.path.parent / "shared")
    (slabs.path / "constant").symlink_to("../shared")
    (slabs.path / "log.icoFoam").touch()
    slabs.control("startFrom latestTime;")
    before = files_of(slabs.path.parent / "shared")
    printed(slabs.path, "--hierarchy", "4:2", "--renumber", "new/")
    assert sorted(path.name for path in (slabs.path / "new").iterdir()) == \
        ["2", "constant", "system"]
    assert files_of(slabs.path.parent / "shared") == before


@pytest.mark.many_ranks
def test_a_recorded_run_is_cured_by_a_rankfile_and_by_renumbering(slabs):
    folder = slabs.path.parent

    def hosts_of(case):
        return [rank["host"] for rank in report(folder / case)["ranks"]]

    def crossings(hosts):
        return sum(hosts[one] != hosts[other] for one, other in zip(NUMBERS, NUMBERS[1:]))

    with cluster("4,3,1") as hosts:
        hosts.run(slabs.command(), slabs.path)
        assert crossings(hosts_of("old&case")) == 7
        fields = written_fields(slabs)
        sent = mapped(folder, "old&case", "--dry-run")["ranks"]
        numbers = mapped(folder, "old&case", "--renumber", "new", "--dry-run")["renumbered"]
        commands = commands_in(printed(folder, "old&case", "--renumber", "new"))
        commands += commands_in(printed(folder, "old&case"))
        hosts.run(["sh", "-ec", "\n".join(commands)], folder)

    landed = report(slabs.path)["ranks"]
    assert [(rank["host"], int(re.split("[,-]", rank["cpus"])[0])) for rank in landed] == \
        [(rank["host"], rank["cpus"][0]) for rank in sent]
    assert crossings(hosts_of("old&case")) == 2
    assert fields and written_fields(slabs) == fields
    new_hosts = hosts_of("new")
    assert crossings([new_hosts[number] for number in numbers["numbers"]]) == 2

    by_faces = mapped(slabs.path, "--by", "faces", "--dry-run")
    assert (by_faces["present"]["source"], by_faces["cut"][-1]) == ("capture", 2 * SIDE ** 2)
    in_blocks(slabs, SIDE, (1, 1, 4), range(4))
    assert "so the traffic is that of the case" in said(slabs.path, "--dry-run")


def test_the_command_for_a_renumbered_case_names_it_and_its_hosts_whatever_the_program(slabs):
    result = mapped(slabs.path, "--nodes", "a,b", "--cores", "4", "--renumber", "../new", "--",
                    "icoFoam", "-parallel")
    assert result["commands"][-1] == "mpirun -n 8 -host a:4,b:4 icoFoam -parallel -case ../new"


def test_a_reference_cell_that_moves_is_warned_of(slabs):
    slabs.append("system/fvSolution", "PISO { pRefCell 0; }")
    results = [mapped(slabs.path, "--cores", "4", "--renumber", "../new", "--dry-run", "--seed",
                      str(seed)) for seed in range(8)]
    moves = [result["renumbered"]["numbers"][0] != 0 for result in results]
    assert any(moves) and moves == ["pRefPoint" in " ".join(each["notes"]) for each in results]


def test_a_missing_start_time_is_not_replaced_by_a_later_one(slabs):
    (slabs.path / "0").rename(slabs.path / "500")
    assert "no undecomposed fields" in said(slabs.path, "--cores", "4", "--renumber", "../new")


@pytest.mark.many_ranks
def test_a_capture_of_other_subdomains_on_as_many_ranks_promises_nothing(slabs):
    slabs.add_functions(MONITOR)
    slabs.solve()
    assert mapped(slabs.path, "--dry-run")["traffic"]["by"] == "bytes"
    for folder in slabs.path.glob("processor*"):
        shutil.rmtree(folder)
    in_blocks(slabs, SIDE, (1, 1, 8), list(range(8)))
    result = mapped(slabs.path, "--dry-run")
    assert (result["traffic"]["by"], result["present"]["source"]) == ("faces", "linear")
