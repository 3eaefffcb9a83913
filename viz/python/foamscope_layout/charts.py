"""The two standard charts."""

from typing import Any

from paraview import simple

from foamscope_layout import look

PARTS = {"compute_s": ("Compute", look.BLUE), "mpi_s": ("MPI", look.ORANGE),
         "wait_s": ("Waiting", look.RUST), "io_s": ("I/O", look.GREEN)}
MOST_BARS = 24


def view_type_for_ranks(reader: Any) -> str:
    return "XYBarChartView" if look.rank_count(reader) <= MOST_BARS else "XYChartView"


def _show(reader: Any, port: int, across: str, view: Any) -> None:
    shown = simple.Show(simple.OutputPort(reader, port), view)
    shown.UseIndexForXAxis = 0
    shown.XArrayName = across
    shown.SeriesVisibility = [name for name in PARTS if look.is_measured(reader, name)]
    shown.SeriesLabel = [text for name, (label, _) in PARTS.items() for text in (name, label)]
    shown.SeriesColor = [str(part) for name, (_, colour) in PARTS.items()
                         for part in (name, *colour)]
    view.ChartTitleBold, view.ChartTitleFontSize, view.ChartTitleColor = 1, 18, look.INK
    view.LegendFontSize = 12
    view.LeftAxisTitle = "Seconds"
    if look.is_measured(reader, "wait_s"):
        estimated = "an estimated " * look.flag(reader, "waits_estimated")
        view.LeftAxisTitle = f"Seconds (waiting is {estimated}part of MPI)"
    for axis in ("Left", "Bottom"):
        for name, value in (("TitleBold", 0), ("TitleFontSize", 13), ("TitleColor", look.INK),
                            ("LabelFontSize", 13), ("LabelColor", look.FAINT),
                            ("GridColor", look.LINE), ("Color", look.FAINT)):
            setattr(view, f"{axis}Axis{name}", value)
    view.ShowBottomAxisGrid = 0


def show_ranks(reader: Any, view: Any) -> None:
    _show(reader, look.RANKS, "rank", view)
    view.ChartTitle, view.BottomAxisTitle = "Each rank", "Rank"
    ranks = look.rank_count(reader)
    # The legend gets room beside the ranks, as their figures change with time.
    view.BottomAxisUseCustomRange = 1
    view.BottomAxisRangeMinimum, view.BottomAxisRangeMaximum = -0.6, 1.25 * ranks - 0.4
    if ranks <= MOST_BARS:
        view.BottomAxisUseCustomLabels = 1
        view.BottomAxisLabels = [str(rank) for rank in range(ranks) for _ in ("at", "text")]


def show_steps(reader: Any, view: Any) -> None:
    _show(reader, look.STEPS, "time", view)
    view.ChartTitle, view.BottomAxisTitle = "Each step, mean of the ranks", "Time"
    tallest = max(look.range_of(reader, name, look.STEPS)[1] for name in PARTS)
    # Room for the legend, unless taller steps may yet come.
    if tallest > 0 and look.flag(reader, "complete"):
        view.LeftAxisUseCustomRange = 1
        view.LeftAxisRangeMinimum, view.LeftAxisRangeMaximum = 0, 1.3 * tallest
