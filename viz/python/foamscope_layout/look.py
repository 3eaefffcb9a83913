"""Colours, as on the HTML page, and the words for the figures."""

from typing import Any

from paraview import simple

RANKS, STEPS = 1, 2  # Output ports of the reader.


def rgb(code: int) -> list[float]:
    return [(code >> shift & 255) / 255 for shift in (16, 8, 0)]


INK, FAINT, LINE, WHITE = rgb(0x1b2733), rgb(0x586675), rgb(0xdde3e9), rgb(0xffffff)
BLUE, ORANGE, GREEN, RUST, GREY = map(rgb, (0x0072b2, 0xe69f00, 0x009e73, 0xb84a00, 0x9aa7b4))
VEIL = [*WHITE, 0.9]  # Behind a legend, which may lie on the mesh.
HEAT = [rgb(code) for code in (0xfffbea, 0xfeecb3, 0xfdc46f, 0xf98640, 0xd92e24)]

# What the mesh can be coloured by: a heading, and the title of the colour bar.
FIGURES = {
    "compute_s": ("Where the computing time goes", "Compute (s)"),
    "mpi_s": ("Time in MPI", "MPI (s)"),
    "io_s": ("Time in I/O", "I/O (s)"),
    "wait_s": ("Who waits", "Waiting (s)"),
    "caused_s": ("Who is waited for", "Waiting caused (s)"),
    "cost_per_cell_s": ("What a cell costs", "Compute per cell (s)"),
    "cells": ("Cells of each rank", "Cells"),
    "parcels": ("Parcels of each rank", "Parcels"),
    "resident_bytes": ("Memory of each rank", "Peak memory (bytes)"),
    "rank": ("The decomposition", "Rank"),
    "host": ("Where the ranks ran", "Host"),
}


def range_of(reader: Any, column: str, port: int = RANKS) -> tuple[float, float]:
    """It runs backwards when nothing was measured."""
    rows = reader.SMProxy.GetDataInformation(port).GetRowDataInformation()
    low, high = rows.GetArrayInformation(column).GetComponentRange(0)
    return low, high


def is_measured(reader: Any, column: str) -> bool:
    low, high = range_of(reader, column)
    return low <= high


def flag(reader: Any, name: str) -> bool:
    """One of the reader's field arrays that are 0 or 1."""
    return bool(reader.FieldData[name].GetRange()[0] == 1)


def title_of(reader: Any, column: str) -> str:
    is_estimated = column in ("wait_s", "caused_s") and flag(reader, "waits_estimated")
    return FIGURES[column][1] + ", estimated" * is_estimated


def rank_count(reader: Any) -> int:
    return int(range_of(reader, "rank")[1]) + 1


def literal(text: str) -> str:
    """ParaView would take dollars for TeX, and a bar for a table's."""
    return text.replace("$", r"\$").replace("|", "\N{BROKEN BAR}")


def caption(view: Any, name: str, text: str, size: int, **placement: Any) -> Any:
    source = simple.Text(registrationName=name, Text=literal(text))
    return simple.Show(source, view, FontSize=size, Justification="Left", Interactivity=0,
                       WindowLocation="Any Location", **{"Color": INK, **placement})
