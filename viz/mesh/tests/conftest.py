import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent))
import mesh_cases as make  # noqa: E402


def solved(folder):
    base = make.cavity(folder / "base")
    recipes = {
        "regions": make.regions,
        "uneven": lambda path: make.uneven(base, path),
        "collated": lambda path: make.uneven(base, path, "-fileHandler collated"),
        "ranges": lambda path: make.collated_in_ranges(base, path),
        "serial": lambda path: make.serial(base, path),
        "left_right": lambda path: make.halves(base, path, "2 1 1"),
        "top_bottom": lambda path: make.halves(base, path, "1 2 1"),
        "rotating": lambda path: make.rotating(base, path),
        "refining": make.refining,
        "parcels": make.with_parcels,
        "redistributed": lambda path: make.redistributed(jobs["uneven"].result(), path),
    }
    jobs = {}
    with ThreadPoolExecutor(4) as pool:  # Starting MPI is mostly waiting.
        for name, recipe in recipes.items():
            jobs[name] = pool.submit(recipe, folder / name)
    return {name: job.result() for name, job in jobs.items()}


@pytest.fixture(scope="session")
def mesh_cases(tmp_path_factory):
    """Solved cases by name, and copies of them that were changed afterwards."""
    folder = tmp_path_factory.mktemp("meshes")
    cases = solved(folder)
    make.move_to_other_host(cases["uneven"], 1)

    def changed(name, origin, commands=":"):
        cases[name] = cases[origin].copy(folder / name)
        make.shell(cases[name], commands)
        return cases[name]

    addressing = "constant/polyMesh/cellProcAddressing"
    changed("gzipped", "uneven", "gzip constant/polyMesh/* processor*/constant/polyMesh/*")
    make.widen_addressing(changed("wide", "uneven"))
    changed("deleted", "uneven", "rm -r processor*")
    changed("restored", "deleted", "decomposePar -no-fields")
    changed("cell_dist", "deleted", "rm -r 0.0*; decomposePar -cellDist")
    changed("no_addressing", "uneven", f"rm processor3/{addressing}")
    changed("cut_addressing", "uneven", f"truncate -s -100 processor1/{addressing}")
    changed("twice_addressed", "uneven", f"sed -i 's/^47$/0/' processor1/{addressing}")
    changed("cut_owner", "uneven", "truncate -s -100 processor1/constant/polyMesh/owner")
    changed("renumbered", "uneven", "rm -r 0.0*; renumberMesh -overwrite")
    changed("retraced", "renumbered", "reconstructParMesh -constant; reconstructPar")
    changed("mesh_in_0", "uneven", "for d in processor*; do mv $d/constant/polyMesh $d/0; done; "
            "mv constant/polyMesh 0; cp -r ../renumbered/constant/polyMesh constant")
    changed("cut_capture", "uneven", "truncate -s 50 postProcessing/foamScope/0/*")
    changed("purged", "rotating", "rm -r processor*/0")
    make.decomposed(changed("cut_across", "left_right"), 2, make.in_slices("1 2 1"))
    make.by_hand(changed("mirrored", "left_right"), ([1] * 4 + [0] * 4) * 6)
    make.by_hand(changed("other_sizes", "left_right"), [0] * 20 + [1] * 28)
    for origin in ("uneven", "regions", "refining", "left_right", "cut_across", "mirrored",
                   "other_sizes"):
        make.drop_geometry(changed(f"old_{origin}", origin))
    return cases
