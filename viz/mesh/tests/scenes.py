"""Runs inside ParaView: opens cases, applies the filter, and tells what came out."""

import collections
import glob
import os
import shutil
import tempfile

from paraview import servermanager, simple

COLUMNS = ("rank", "host", "compute_s", "mpi_s", "io_s", "wait_s", "caused_s", "cost_per_cell_s",
           "cells", "parcels", "resident_bytes")


def leaves(data, name=""):
    if data is None:
        return
    if not data.IsA("vtkMultiBlockDataSet"):
        yield name, data
        return
    for index in range(data.GetNumberOfBlocks()):
        child = data.GetMetaData(index).Get(data.NAME()) if data.HasMetaData(index) else None
        yield from leaves(data.GetBlock(index), f"{name}/{child}" if child else name)


def texts(data):
    fields = data.GetFieldData()
    arrays = filter(None, map(fields.GetAbstractArray, ("error", "notes", "host_names")))
    return {a.GetName(): [a.GetValue(i) for i in range(a.GetNumberOfValues())] for a in arrays}


def cells_of(block):
    """Each different cell, with how many there are of it. `truth` is what OpenFOAM wrote."""
    arrays = {name: block.GetCellData().GetArray(name) for name in COLUMNS}
    arrays["truth"] = (block.GetCellData().GetArray("processorID")
                       or block.GetCellData().GetArray("cellDist")
                       or block.GetPointData().GetArray("processorID"))
    columns = {name: array for name, array in arrays.items() if array}
    counts = collections.Counter(tuple(repr(array.GetValue(cell)) for array in columns.values())
                                 for cell in range(block.GetNumberOfCells()))
    return [dict(zip(columns, map(float, row)), count=count) for row, count in counts.items()]


def look(painter, time=None):
    painter.UpdatePipeline(time)
    seen = {"blocks": {}, "times": list(painter.TimestepValues or [])}
    if painter.GetClientSideObject():
        data = painter.GetClientSideObject().GetOutputDataObject(0)
        seen.update(texts(data))
    if servermanager.ActiveConnection.GetNumberOfDataPartitions() > 1:
        data = servermanager.Fetch(painter)
    for name, block in leaves(data):
        seen.update(texts(block))
        if block.GetNumberOfCells() > 0:
            seen["blocks"].setdefault(name, []).extend(cells_of(block))
    return seen


def open_case(case, decomposed, parts=None, **properties):
    reader = simple.OpenFOAMReader(
        FileName=os.path.join(case, "system/controlDict"),
        CaseType="Decomposed Case" if decomposed else "Reconstructed Case",
        Readzones=1, Copydatatocellzones=1, **properties)
    reader.Refresh()  # Or it overlooks SkipZeroTime.
    reader.UpdatePipelineInformation()
    reader.MeshRegions = parts or list(reader.MeshRegions.Available)
    reader.CellArrays = ["processorID", "cellDist"]
    return reader


def play(case, decomposed, times, between=None, meanwhile=None, capture="", span="Whole run",
         **reader):
    """What one filter shows at each of the times. `between` is a filter before it, with its
    properties; `meanwhile` is a case whose files replace this one's once the reader has read it."""
    with tempfile.TemporaryDirectory() as folder:
        if meanwhile:
            case = shutil.copytree(case, os.path.join(folder, "case"))
        source = open_case(case, decomposed, **reader)
        if meanwhile:
            source.UpdatePipeline(times[0])
            shutil.copytree(meanwhile, case, dirs_exist_ok=True)
        if between:
            source = getattr(simple, between[0])(Input=source, **between[1])
        painter = simple.FoamScopeOnMesh(Input=source, CaptureFile=capture, Span=span)
        return [look(painter, time) for time in times]


def run_again(first, second, time):
    """One filter, while the case is decomposed another way and run again."""
    with tempfile.TemporaryDirectory() as folder:
        case = shutil.copytree(first, os.path.join(folder, "case"))
        reader = open_case(case, decomposed=True)
        painter = simple.FoamScopeOnMesh(Input=reader)
        seen = [look(painter, time)]
        shutil.copytree(second, case, dirs_exist_ok=True)
        painter.Reload()
        seen.append(look(painter, time))
        reader.Refresh()
        return [*seen, look(painter, time)]


def grow(case, size):
    """One filter, on the first bytes of a capture and then, reloaded, on all."""
    (file,) = glob.glob(os.path.join(glob.escape(case), "postProcessing/foamScope/*/*"))
    with tempfile.TemporaryDirectory() as folder:
        os.truncate(shutil.copy(file, folder), size)
        painter = simple.FoamScopeOnMesh(Input=open_case(case, decomposed=True),
                                         CaptureFile=folder, Span="Cumulative")
        seen = [look(painter, 1)]
        shutil.copy(file, folder)
        simple.ReloadFiles(painter)
        return [*seen, look(painter, 1)]


def change_reader(case, decomposed, time):
    """One filter, while the reader's properties change."""
    reader = open_case(case, decomposed, parts=["internalMesh"])
    painter = simple.FoamScopeOnMesh(Input=reader)
    seen = [look(painter, time)]
    for name, value in [("Decomposepolyhedra", 0), ("MeshRegions", ["patch/walls"]),
                        ("CaseType", int(decomposed)), ("Cachemesh", 0)]:
        setattr(reader, name, value)
        seen.append(look(painter, time))
    return seen


def from_state(case, capture, time):
    simple.FoamScopeOnMesh(Input=open_case(case, decomposed=True), CaptureFile=capture,
                           Span="Per step", registrationName="kept")
    with tempfile.TemporaryDirectory() as folder:
        simple.SaveState(os.path.join(folder, "state.pvsm"))
        simple.Delete(simple.FindSource("kept"))
        simple.LoadState(os.path.join(folder, "state.pvsm"))
    return [look(simple.FindSource("kept"), time)]


def sphere(capture):
    return [look(simple.FoamScopeOnMesh(Input=simple.Sphere(), CaptureFile=capture))]


def play_all(scenes):
    """`scenes` has, by name, one of the functions above and its arguments."""
    seen = {}
    for name, (function, arguments) in scenes.items():
        seen[name] = globals()[function](**arguments)
        for source in reversed(simple.GetSources().values()):
            simple.Delete(source)
    return seen
