"""Shows a foamscope export in any ParaView that has Python.

Run `paraview --script=show.py` in the export's directory. Or open ranks.pvd and, to see the cost on
the mesh, the decomposed case; then choose this file in View > Python Shell > Run Script.
"""

import math
import os
import textwrap
from typing import Any

from paraview import servermanager, simple

# A mesh that has moved no longer lies where the ranks' parts were recorded, so that is not checked.
MESH_MOVES = False

COST = ("compute_s", "Compute time so far (s)", 0.16)

# ParaView's OpenFOAM reader joins the processors' cells in order of rank.
PAINT = """
import numpy
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters

def boxes_of(region):
    for boxes in inputs[2:]:
        names = boxes.VTKObject.GetCellData().GetAbstractArray("region")
        rows = boxes.CellData["rank"] - inputs[1].PointData["rank"][0]
        for box, cells in enumerate(boxes.CellData["region_cells"]):
            if names.GetValue(box) == region:
                yield rows[box], cells, numpy.array(boxes.VTKObject.GetCell(box).GetBounds())

def cells_by_rank(region, total):
    now = numpy.nan_to_num(inputs[1].PointData["cells"]).astype(int)
    if now.sum() == total:
        return now
    at_start = numpy.zeros_like(now)
    for row, cells, _ in boxes_of(region):
        at_start[row] = cells
    if at_start.sum() != total:
        raise ValueError("the mesh has %d cells, which the exported ranks do not add up to" % total)
    return at_start

def check_places(mesh, region, counts):
    centres = vtkCellCenters()
    centres.SetInputData(mesh)
    centres.Update()
    by_rank = numpy.split(vtk_to_numpy(centres.GetOutput().GetPoints().GetData()), counts.cumsum())
    for row, _, bounds in boxes_of(region):
        slack = 1e-5 * abs(bounds).max()
        if ((by_rank[row] < bounds[::2] - slack) | (by_rank[row] > bounds[1::2] + slack)).any():
            raise ValueError("the cells of rank %d are not where they were recorded. Decompose the "
                             "case as for that run or, if its mesh moves, set MESH_MOVES at the "
                             "top of show.py" % row)

def painted(mesh, region):
    counts = cells_by_rank(region, mesh.GetNumberOfCells())
    if not MESH_MOVES:
        check_places(mesh, region, counts)
    copy = mesh.NewInstance()
    copy.ShallowCopy(mesh)
    for name in inputs[1].PointData.keys():
        array = numpy_to_vtk(numpy.repeat(inputs[1].PointData[name], counts), deep=True)
        array.SetName(name)
        copy.GetCellData().AddArray(array)
    return copy

def paint(blocks, region):
    for index in range(blocks.GetNumberOfBlocks()):
        block, name = blocks.GetBlock(index), blocks.GetMetaData(index).Get(blocks.NAME())
        if name == "internalMesh":
            output.SetBlock(output.GetNumberOfBlocks(), painted(block, region))
        elif block is not None and block.IsA("vtkMultiBlockDataSet"):
            paint(block, "" if name == "defaultRegion" else name)

output.SetNumberOfBlocks(0)
paint(inputs[0].VTKObject, "")
"""


def open_sources(kind: str) -> Any:
    return [source for source in simple.GetSources().values() if source.GetXMLName() == kind]


def open_ranks() -> Any:
    for source in open_sources("PVDReader"):
        if os.path.basename(source.FileName) == "ranks.pvd":
            simple.Hide(source)
            return source
    # ParaView tells a script its own path in some ways of running it, and not in others.
    for folder in os.path.dirname(globals().get("__file__", "")), "":
        if os.path.exists(os.path.join(folder, "ranks.pvd")):
            return opened(os.path.abspath(folder), "ranks.pvd")
    raise RuntimeError("Open the export's ranks.pvd, and run this script again.")


def opened(folder: str, name: str) -> Any:
    path = os.path.join(folder, name)
    return simple.OpenDataFile(path, registrationName=name) if os.path.exists(path) else None


def painted(case: Any, ranks: Any, boxes: Any) -> Any:
    if ranks.PointData["rank"].GetRange()[1] > 0:
        case.CaseType = "Decomposed Case"
    if "Decomposepolyhedra" in case.ListProperties():
        case.Decomposepolyhedra = 0
    simple.Hide(case)
    if MESH_MOVES or not boxes:
        print("Only the mesh's number of cells is checked: it must be decomposed as for the run.")
    return simple.ProgrammableFilter(Input=[case, ranks] + ([boxes] if boxes else []),
                                     Script=f"MESH_MOVES = {MESH_MOVES}{PAINT}",
                                     registrationName="Cost on the mesh")


def coloured(source: Any, where: str, name: str, title: str, left: float) -> Any:
    display = simple.Show(source)
    simple.ColorBy(display, (where, name))
    display.SetScalarBarVisibility(simple.GetActiveView(), True)
    bar = simple.GetScalarBar(display.LookupTable)
    bar.Title, bar.ComponentTitle, bar.RangeLabelFormat, bar.LabelFormat = title, "", "%.3g", "%.3g"
    bar.WindowLocation = "Any Location"
    bar.Orientation, bar.Position, bar.ScalarBarLength = "Horizontal", [left, 0.06], 0.3
    return display


def show_ranks(ranks: Any, spacing: float) -> None:
    balls = simple.Glyph(ranks, GlyphType="Sphere", GlyphMode="All Points",
                         ScaleFactor=0.25 * spacing, registrationName="Ranks")
    balls.ScaleArray = ["POINTS", "No scale array"]
    balls.OrientationArray = ["POINTS", "No orientation array"]
    is_large = ranks.GetDataInformation().GetNumberOfPoints() > 500
    balls.GlyphType.ThetaResolution = balls.GlyphType.PhiResolution = 8 if is_large else 24
    coloured(balls, "POINTS", *COST)


def show_links(links: Any, spacing: float) -> None:
    """Those that carry messages, thicker for more bytes. A link may also stand for waiting only."""
    used = simple.Threshold(links, Scalars=["CELLS", "messages"], LowerThreshold=1,
                            UpperThreshold=1e300)
    # A tube takes its radius from its points, so each link needs its own.
    apart = simple.CellDatatoPointData(simple.Shrink(used, ShrinkFactor=1), PassCellData=1)
    tubes = simple.Tube(simple.ExtractSurface(apart), Scalars=["POINTS", "bytes"],
                        Radius=0.012 * spacing, RadiusFactor=3, NumberofSides=12,
                        registrationName="Links")
    used.UpdatePipeline()
    if "bytes" in used.CellData.keys() and len(set(used.CellData["bytes"].GetRange())) > 1:
        tubes.VaryRadius = "By Scalar"
    colours = coloured(tubes, "CELLS", "between_hosts", "Links, thicker for more bytes", 0.6)
    table = colours.LookupTable
    table.InterpretValuesAsCategories = 1
    table.Annotations = ["0", "within a host", "1", "between hosts"]
    table.IndexedColors = [0.85, 0.85, 0.85, 1.0, 0.75, 0.1]


def show_notes(links: Any) -> None:
    notes = servermanager.Fetch(links).GetFieldData().GetAbstractArray("notes")
    if notes:
        lines = (textwrap.fill(notes.GetValue(at), 120) for at in range(notes.GetNumberOfValues()))
        # ParaView takes what is between two dollar signs for a formula, and a bar for a table.
        text = "\n".join(lines).replace("$", "?").replace("|", "?")
        display = simple.Show(simple.Text(Text=text, registrationName="Notes"))
        display.FontSize, display.Justification = 13, "Left"


def show() -> None:
    view = simple.GetActiveViewOrCreate("RenderView")
    ranks = open_ranks()
    folder = os.path.dirname(ranks.FileName)
    links, boxes = opened(folder, "links.vtp"), opened(folder, "subdomains.pvd")
    cases = open_sources("OpenFOAMReader")
    ground = painted(cases[0], ranks, boxes) if cases else boxes
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.GoToLast()
    for source in ranks, links, boxes or ranks:
        source.UpdatePipeline(view.ViewTime)

    bounds = (boxes or ranks).GetDataInformation().GetBounds()
    least, middle, most = sorted(bounds[axis + 1] - bounds[axis] for axis in (0, 2, 4))
    is_flat = least <= 0.05 * middle
    count = ranks.GetDataInformation().GetNumberOfPoints()
    spacing = (math.sqrt(middle * most / count) if is_flat
               else (least * middle * most / count) ** (1 / 3)) if boxes else 1

    if ground:
        ground.UpdatePipeline(view.ViewTime)
        if COST[0] not in ground.CellData.keys():
            raise RuntimeError("The mesh does not fit this export; the message above says why.")
        display = coloured(ground, "CELLS", *COST)
        display.Opacity = 1 if is_flat or count > 500 else 0.2
    # Without geometry, the graph is a diagram that has no place on the mesh.
    if boxes or not cases:
        show_ranks(ranks, spacing)
        if links.GetDataInformation().GetNumberOfCells():
            show_links(links, spacing)
    colours = simple.GetColorTransferFunction(COST[0])
    colours.RescaleTransferFunction(*ranks.PointData[COST[0]].GetRange())
    colours.AutomaticRescaleRangeMode = "Clamp and update every timestep"
    show_notes(links)
    simple.Render()
    if not is_flat:
        view.GetActiveCamera().Azimuth(35)
        view.GetActiveCamera().Elevation(22)
    view.ResetCamera(True)
    view.GetActiveCamera().Dolly(0.75)
    simple.SetActiveSource(ground or ranks)
    simple.Render()


show()
