"""Tiny real runs. In each, OpenFOAM itself writes every cell's rank, as the field processorID."""

import os
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import reference_reader as reader
from harness.cases import MONITOR, TUTORIALS, Case, block_mesh
from harness.programs import mpirun, report, run

# Ragged parts of unequal size, for the 8 x 6 cells of the cavity. Rank 2 has none.
UNEVEN = [int(rank) for rank in "33331111" "33311111" "03311111" "00331111" "00003111" "00003311"]


def ranks_field(region="region0"):
    return (f"ranks_{region} {{ type processorField; libs (fieldFunctionObjects); "
            f"region {region}; writeControl writeTime; }}")


def write(case, file, kind, text):
    path = case.path / file
    path.unlink(missing_ok=True)  # It may be a link.
    path.write_text(
        f"FoamFile {{ version 2.0; format ascii; class {kind}; object {path.name}; }}\n{text}")


def shell(case, commands):
    run(["bash", "-ec", commands], case.path)


def prepared(name, path, control, meshing=None, regions=("region0",)):
    tutorial = TUTORIALS[name]
    shutil.copytree(Path(os.environ["FOAM_TUTORIALS"]) / tutorial.path, path, symlinks=True)
    case = Case(tutorial, path)
    shell(case, meshing or tutorial.meshing)
    case.control(f"{control}\n#remove functions")
    case.add_functions(MONITOR, *map(ranks_field, regions))
    return case


def decomposed(case, ranks, method, flags=""):
    write(case, "system/decomposeParDict", "dictionary", f"numberOfSubdomains {ranks}; {method}")
    shell(case, f"decomposePar -force {flags}")
    return replace(case, ranks=ranks)


def in_slices(counts):
    return f"method hierarchical; coeffs {{ n ({counts}); }}"


def by_hand(case, ranks, flags=""):
    write(case, "constant/ranks", "labelList", f"({' '.join(map(str, ranks))})")
    return decomposed(case, max(ranks) + 1, 'method manual; coeffs { dataFile "ranks"; }', flags)


def cavity(path):
    """Four steps, written at the second and the last; with a cell zone and a face zone."""
    case = prepared("cavity", path, "endTime 0.02; writeInterval 2;", block_mesh("8 6 1"))
    box = "box (0.02 0.02 -1) (0.08 0.08 1);"
    write(case, "system/topoSetDict", "dictionary", f"""actions (
        {{ name c; type cellSet; action new; source boxToCell; {box} }}
        {{ name core; type cellZoneSet; action new; source setToCellZone; set c; }}
        {{ name f; type faceSet; action new; source boxToFace; {box} }}
        {{ name sheet; type faceZoneSet; action new; source setToFaceZone; faceSet f; }});""")
    shell(case, "topoSet && rm -r constant/polyMesh/sets")
    return case


def uneven(base, path, flags=""):
    case = by_hand(base.copy(path), UNEVEN, flags)
    case.solve(*flags.split())
    shell(case, f"reconstructPar {flags}")
    return case


def collated_in_ranges(base, path):
    """processors4_0-1 and processors4_2-3, which only a parallel program writes."""
    case = by_hand(base.copy(path), UNEVEN)
    case.control("writeFormat binary;")
    ranged = {"FOAM_IORANKS": "(0 2)", "FOAM_FILEHANDLER": "collated"}
    run([*mpirun(4), "foamFormatConvert", "-parallel", "-constant"], case.path, env=ranged)
    run(case.command(), case.path, env=ranged)
    run(["reconstructPar"], case.path, env=ranged)
    for rank in range(4):
        shutil.rmtree(case.path / f"processor{rank}")
    return case


def serial(base, path):
    case = base.copy(path)
    case.solve()
    return case


def halves(base, path, counts):
    """Two ranks of 24 cells, whichever way they are cut."""
    case = decomposed(base.copy(path), 2, in_slices(counts))
    case.solve()
    return case


def redistributed(run_case, path):
    """A second run goes on from the first, after cells were moved to other ranks."""
    case = run_case.copy(path)
    write(case, "system/decomposeParDict", "dictionary",
          f"numberOfSubdomains 4; {in_slices('1 4 1')}")
    case.control("startFrom latestTime; endTime 0.045; writeInterval 1;")
    run([*mpirun(4), "redistributePar", "-parallel"], case.path)
    case.solve()
    shell(case, "reconstructParMesh -time 0.025 && reconstructPar -time 0.045")
    return case


def refining(path):
    """Its mesh, which has polyhedra, is written at 0.001 and 0.002, and reconstructed at 0.002."""
    meshing = TUTORIALS["damBreakWithObstacle"].meshing.replace("12 12 12", "5 5 5")
    case = prepared("damBreakWithObstacle", path, "adjustTimeStep no; deltaT 0.001; endTime 0.002; "
                    "writeInterval 0.001;", meshing, regions=())
    case = decomposed(case, 3, in_slices("3 1 1"))
    case.solve()
    for rank in range(3):  # OpenFOAM's processorField does not survive refinement.
        value = f"value uniform {rank};"
        for time in ("0.001", "0.002"):
            write(case, f"processor{rank}/{time}/processorID", "volScalarField",
                  f"dimensions [0 0 0 0 0 0 0]; internalField uniform {rank}; boundaryField "
                  f'{{ ".*" {{ type calculated; {value} }} '
                  f'"proc.*" {{ type processor; {value} }} }}')
    shell(case, "reconstructParMesh -time 0.002 && reconstructPar -time 0.002 "
          "-fields '(processorID)' && mkdir 0.001")
    return case


def rotating(base, path):
    case = replace(base.copy(path), tutorial=replace(base.tutorial, solver="moveDynamicMesh"))
    write(case, "constant/dynamicMeshDict", "dictionary",
          "dynamicFvMesh dynamicMotionSolverFvMesh; motionSolver solidBody; "
          "solidBodyMotionFunction rotatingMotion; origin (0 0 0); axis (0 0 1); omega 100;")
    case = by_hand(case, [min(rank, 2) for rank in UNEVEN])
    case.solve()
    shell(case, "reconstructPar -fields '(processorID)'")
    return case


def with_parcels(path):
    """Their field processorID is written here, in the directory of the rank that has them."""
    case = prepared("parcelInBox", path, "endTime 0.002; writeInterval 0.001; writeFormat binary;")
    places = " ".join(f"({x} {y} 0.005)" for x in (0.09, 0.01, 0.012) for y in (0.03, 0.07))
    case.append("constant/reactingCloud1Properties",
                "subModels { injectionModels { model1 { massTotal 1e-6; } } }")
    write(case, "constant/reactingCloud1Positions", "vectorField", f"({places})")
    case = decomposed(case, 3, in_slices("3 1 1"))
    case.solve()
    for rank, parcels in enumerate([4, 0, 2]):
        for cloud in case.path.glob(f"processor{rank}/*/lagrangian/*") if parcels else []:
            write(case, cloud / "processorID", "scalarField", f"{parcels}({f'{rank} ' * parcels})")
    shell(case, "reconstructPar -fields '(processorID)' -lagrangianFields '(processorID)'")
    return case


REGIONS = ("bottomWater", "heater", "leftSolid", "rightSolid", "topAir")


def regions(path):
    case = prepared("multiRegionHeater", path, "adjustTimeStep no; deltaT 0.001; endTime 0.001; "
                    "writeInterval 0.001;", regions=REGIONS)
    for region in REGIONS:
        write(case, f"system/{region}/decomposeParDict", "dictionary",
              f"numberOfSubdomains 3; {in_slices('1 1 3' if region == 'topAir' else '3 1 1')}")
    case = decomposed(case, 3, "", "-allRegions")
    case.solve()
    shell(case, "reconstructPar -allRegions -fields '(processorID)'")
    return case


def edit_facts(case, edit):
    """Puts the facts of each rank through `edit(rank, content)`."""
    for file in case.captures.glob("*/*.fscope"):
        data = file.read_bytes()
        file.write_bytes(b"".join(
            reader.encode_block(block, edit(block.rank, block.content), block.kind)
            if block.kind == reader.FACTS else data[block.start:block.end]
            for block in reader.blocks(data)))


def replaced(content, old, new):
    return content.replace(reader.encode_string(old.encode()), reader.encode_string(new.encode()))


def drop_geometry(case):
    """Leaves the capture as it was written before there were `subdomain` sections."""
    edit_facts(case, lambda rank, content: replaced(content, "subdomain", "unknown"))


def move_to_other_host(case, moved):
    host = report(case.path)["ranks"][moved]["host"]
    edit_facts(case, lambda rank, text: replaced(text, host, "other") if rank == moved else text)


def widen_addressing(case):
    """Writes cellProcAddressing as an OpenFOAM with 64-bit labels does."""
    for rank in range(case.ranks):
        cells = [cell for cell, owner in enumerate(UNEVEN) if owner == rank]
        (case.path / f"processor{rank}/constant/polyMesh/cellProcAddressing").write_bytes(
            b'FoamFile { format binary; arch "LSB;label=64;scalar=64"; }\n%d\n' % len(cells)
            + (b"(" + struct.pack(f"<{len(cells)}q", *cells) + b")" if cells else b""))
