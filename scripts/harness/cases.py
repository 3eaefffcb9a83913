"""Copies tutorials from the OpenFOAM installation, and meshes, edits and runs them."""

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Sequence

from harness.programs import Argument, mpirun, run

MONITOR = "foamScope { type foamScope; libs (foamScope); }"


@dataclass(frozen=True)
class Tutorial:
    path: str
    solver: str
    meshing: str
    short_run: str  # Entries for controlDict.


def block_mesh(cells: str) -> str:
    """Meshes a tutorial's one block with these numbers of cells in place of its own."""
    return (f"sed -Ei 's/(hex *\\([^)]*\\)) *\\([^)]*\\)/\\1 ({cells})/' system/blockMeshDict"
            " && blockMesh")


RESTORE = "if [ -d 0.orig ]; then cp -r 0.orig 0; fi"
TUTORIALS = {
    "pitzDaily": Tutorial(
        "incompressible/simpleFoam/pitzDaily", "simpleFoam", "blockMesh",
        "endTime 12; writeInterval 6;"),
    "damBreak": Tutorial(
        "multiphase/interFoam/laminar/damBreak/damBreak", "interFoam",
        f"{RESTORE} && blockMesh && setFields", "endTime 0.06; writeInterval 0.03;"),
    "multiRegionHeater": Tutorial(
        "heatTransfer/chtMultiRegionFoam/multiRegionHeater", "chtMultiRegionFoam",
        "bash ./Allrun.pre", "endTime 0.4; writeInterval 0.2;"),
    "cavity": Tutorial(
        "incompressible/icoFoam/cavity/cavity", "icoFoam", "blockMesh",
        "endTime 0.05; writeInterval 10;"),
    "mixerVesselAMI2D": Tutorial(
        "incompressible/pimpleFoam/laminar/mixerVesselAMI2D/mixerVesselAMI2D", "pimpleFoam",
        f"bash ./Allrun.pre && {RESTORE}", "endTime 0.01; writeInterval 0.01;"),
    "sbend": Tutorial(
        "incompressible/adjointOptimisationFoam/sensitivityMaps/sbend/laminar",
        "adjointOptimisationFoam",
        f'{RESTORE}; from="$FOAM_TUTORIALS/incompressible/adjointOptimisationFoam/resources"; '
        'cp "$from"/param/sbend/* 0; cp -r "$from"/meshes/sbend/* constant', ""),
    "parcelInBox": Tutorial(
        "lagrangian/reactingParcelFoam/parcelInBox", "reactingParcelFoam",
        f"{RESTORE} && blockMesh", "endTime 0.01; writeInterval 0.01;"),
    "aachenBomb": Tutorial(
        "lagrangian/sprayFoam/aachenBomb", "sprayFoam", f"{RESTORE} && {block_mesh('11 11 30')}",
        "endTime 2e-4; writeInterval 2e-4; maxDeltaT 5e-6;"),
    "freeSpacePeriodic": Tutorial(
        "discreteMethods/dsmcFoam/freeSpacePeriodic", "dsmcFoam",
        f"{RESTORE} && blockMesh && sed -Ei 's/^(nEquivalentParticles).*/\\1 2e13;/' "
        "constant/dsmcProperties && dsmcInitialise", "endTime 5e-6; writeInterval 5e-6;"),
    "counterFlowFlame2D": Tutorial(
        "combustion/reactingFoam/laminar/counterFlowFlame2D", "reactingFoam", "blockMesh",
        "endTime 0.02; writeInterval 0.02;"),
    "damBreakWithObstacle": Tutorial(
        "multiphase/interFoam/laminar/damBreakWithObstacle", "interFoam",
        f"{RESTORE} && {block_mesh('12 12 12')} && topoSet && "
        "subsetMesh -overwrite c0 -patch walls && setFields", "endTime 0.04; writeInterval 0.04;"),
    "motorBike": Tutorial(
        "incompressible/simpleFoam/motorBike", "simpleFoam",
        "mkdir constant/triSurface && "
        'cp "$FOAM_TUTORIALS"/resources/geometry/motorBike.obj.gz constant/triSurface && '
        "sed -Ei 's/level \\(5 6\\)/level (3 4)/; s/1E15 4/1E15 2/' system/snappyHexMeshDict && "
        "echo 'snap false; addLayers false; castellatedMeshControls { features (); }' "
        ">> system/snappyHexMeshDict && blockMesh && snappyHexMesh -overwrite && "
        f"rm -rf 0 && {RESTORE}",
        "endTime 30; writeInterval 30;"),
}

# What is set up differently for v1912.
IS_V1912 = os.environ.get("FOAM_API") == "1912"
if IS_V1912:
    TUTORIALS["mixerVesselAMI2D"] = replace(
        TUTORIALS["mixerVesselAMI2D"], path="incompressible/pimpleFoam/laminar/mixerVesselAMI2D",
        meshing="bash ./makeMesh")


def with_switches(entries: str) -> list[Argument]:
    """A wrapper that sets OptimisationSwitches before MPI starts, which -opt-switch does not."""
    defaults = Path(os.environ["WM_PROJECT_DIR"], "etc/controlDict").read_text()
    return ["env", f"FOAM_CONTROLDICT={defaults} OptimisationSwitches {{ {entries} }}"]


@dataclass(frozen=True)
class Case:
    tutorial: Tutorial
    path: Path
    ranks: int = 1

    @staticmethod
    def meshed(name: str, path: Path) -> "Case":
        tutorial = TUTORIALS[name]
        shutil.copytree(Path(os.environ["FOAM_TUTORIALS"]) / tutorial.path, path, symlinks=True)
        run(["bash", "-ec", tutorial.meshing], path)
        return Case(tutorial, path)

    def copy(self, path: Path) -> "Case":
        shutil.copytree(self.path, path, symlinks=True)
        return replace(self, path=path)

    def append(self, file: str, text: str) -> None:
        """In a dictionary, a later entry replaces an earlier one, and subdictionaries merge."""
        with open(self.path / file, "a") as out:
            out.write(f"\n{text}\n")

    def control(self, entries: str) -> None:
        self.append("system/controlDict", entries)

    def add_functions(self, *functions: str) -> None:
        self.control("functions\n{\n" + "\n".join(functions) + "\n}")

    def decomposed(self, ranks: int, *flags: str) -> "Case":
        if ranks > 1:
            (self.path / "system/decomposeParDict").write_text(
                "FoamFile { version 2.0; format ascii; class dictionary; object d; }\n"
                f"numberOfSubdomains {ranks}; method hierarchical;\n"
                f"coeffs {{ n (2 {ranks // 2} 1); }}\n")
            regions = (self.path / "constant/regionProperties").exists()
            run(["decomposePar", *(["-allRegions"] if regions else []), *flags], self.path)
        return replace(self, ranks=ranks)

    def command(self, *flags: str, wrapper: Sequence[Argument] = ()) -> list[Argument]:
        solver: list[Argument] = [*wrapper, self.tutorial.solver, *flags]
        return solver if self.ranks == 1 else [*mpirun(self.ranks), *solver, "-parallel"]

    def solve(
        self, *flags: str, wrapper: Sequence[Argument] = (), check: bool = True
    ) -> "subprocess.CompletedProcess[str]":
        return run(self.command(*flags, wrapper=wrapper), self.path, check)

    @property
    def captures(self) -> Path:
        return self.path / "postProcessing/foamScope"
