"""Finds or opens the mesh of a capture's case, and paints it."""

import posixpath
from dataclasses import dataclass
from typing import Any, Optional

from paraview import servermanager, simple


@dataclass(frozen=True)
class Mesh:
    foam: Any  # ParaView's OpenFOAM reader.
    painted: Any
    is_flat: bool
    has_patches: bool


def is_flat(bounds: Any) -> bool:
    """True for a slab, as OpenFOAM's 2D cases are, but not for a pipe."""
    thin, middle, long = sorted(bounds[axis + 1] - bounds[axis] for axis in (0, 2, 4))
    return bool(thin <= 0.11 * long and thin <= 0.35 * middle)


def _sources(kind: str) -> list[Any]:
    return [source for source in simple.GetSources().values() if source.GetXMLName() == kind]


def _is_of(foam: Any, case: str) -> bool:
    folder = posixpath.dirname(posixpath.abspath(foam.FileName))
    return folder in (case, posixpath.join(case, "system"))


def _open(case: str, case_type: str, time: float) -> Any:
    # It takes controlDict as well as a .foam file, which we would have to add to the case.
    foam = simple.OpenFOAMReader(
        registrationName=posixpath.basename(case), CaseType=case_type, SkipZeroTime=0,
        FileName=posixpath.join(case, "system", "controlDict"))
    foam.UpdatePipelineInformation()
    parts = list(foam.MeshRegions.Available)
    foam.MeshRegions = [part for part in parts if posixpath.basename(part) == "internalMesh"]
    foam.CellArrays = foam.PointArrays = []
    foam.UpdatePipeline(time)
    if not is_flat(foam.GetDataInformation().GetBounds()):
        foam.MeshRegions = [*foam.MeshRegions, *filter(_is_patch, parts)]
    return foam


def _is_patch(part: str) -> bool:
    return "patch" in part.split("/")[-2:-1]


def _follow_span(paint: Any, reader: Any) -> None:
    link = servermanager.vtkSMPropertyLink()
    link.AddLinkedProperty(reader.SMProxy, "Span", link.INPUT)
    link.AddLinkedProperty(paint.SMProxy, "Span", link.OUTPUT)
    servermanager.ProxyManager().RegisterLink(f"FoamScope Span {reader.GetGlobalID()}", link)


def painted(reader: Any, time: float) -> Optional[Mesh]:
    """Takes the user's own reader, and a filter that names the same capture, and changes neither.

    Gives None when there is no mesh, or when it does not fit, which the filter then reports.
    """
    case, case_type = reader.GetPropertyValue("Case"), reader.GetPropertyValue("CaseType")
    made = []
    foam = next((each for each in _sources("OpenFOAMReader") if case and _is_of(each, case)), None)
    if not foam:
        if not case_type:
            return None
        foam = _open(case, case_type, time)
        made.append(foam)
    paint = next((each for each in _sources("FoamScopeOnMesh")
                  if each.Input == foam and each.CaptureFile == reader.FileName), None)
    if not paint:
        paint = simple.FoamScopeOnMesh(registrationName="Cost on the mesh", Input=foam,
                                       CaptureFile=reader.FileName, Span=reader.Span)
        made.append(paint)
    paint.UpdatePipeline(time)
    if "rank" not in paint.CellData.keys():
        for source in reversed(made):
            simple.Delete(source)
        return None
    if made:
        _follow_span(paint, reader)
    return Mesh(foam, paint, is_flat(paint.GetDataInformation().GetBounds()),
                any(map(_is_patch, foam.MeshRegions)))
