"""Switches the transport on by plain MCA settings, and makes a case with large halos."""

from pathlib import Path
from typing import Union

from harness.cases import Case, block_mesh
from harness.programs import Argument, built, run


def mca(**settings: Union[str, int]) -> list[Argument]:
    return [part for name, value in settings.items() for part in ("--mca", name, str(value))]


def with_component(**settings: Union[str, int]) -> list[Argument]:
    """For mpirun. The settings are the component's own, without btl_foamscope_."""
    return mca(mca_base_component_path=f"{built('lib/foamscope-openmpi')}:SYSTEM_DEFAULT",
               btl="self,vader,foamscope",
               **{f"btl_foamscope_{name}": value for name, value in settings.items()})


def slab(path: Path, side: int, steps: int) -> Case:
    """The cavity in 3D, on two ranks with two layers of side x side cells each."""
    case = Case.meshed("cavity", path)
    run(["bash", "-ec", "sed -i 's/empty/symmetry/' system/blockMeshDict 0/U 0/p && "
         + block_mesh(f"4 {side} {side}")], path)
    # With a side of 256, a step of 1e-5 diverges.
    case.control(f"deltaT 1e-7; endTime {steps}e-7; writeInterval {steps}; writeFormat binary;")
    return case.decomposed(2)
