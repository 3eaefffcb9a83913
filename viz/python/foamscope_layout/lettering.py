"""Fits a view's lettering to a large picture.

A screenshot's own scaling misses the ranks' labels and the charts' margins.
"""

import math
from typing import Any

from paraview import simple


def enlarge(view: Any, factor: float) -> None:
    for proxy in [view, *view.Representations]:
        for name in proxy.ListProperties():
            if name.endswith("FontSize") or name in ("ScalarBarThickness", "LegendSymbolWidth"):
                setattr(proxy, name, max(1, round(getattr(proxy, name) * factor)))
        if "SeriesLineThickness" in proxy.ListProperties():
            proxy.SeriesLineThickness = [
                text if at % 2 == 0 else str(max(1, float(text) * factor))
                for at, text in enumerate(proxy.SeriesLineThickness)]


def round_numbers(low: float, high: float) -> list[float]:
    """Up to seven, evenly spaced."""
    if not low < high:
        return [low]
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= (high - low) / 6)
    return [step * at for at in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def thin_ticks(view: Any) -> None:
    """ParaView spaces ticks by pixels, whatever the font. Ours do not follow a later change."""
    if view.GetXMLName() == "RenderView":
        for bar in view.Representations:
            if "CustomLabels" in bar.ListProperties():
                points = bar.LookupTable.RGBPoints
                bar.UseCustomLabels, bar.CustomLabels = 1, round_numbers(points[0], points[-4])
        return
    simple.Render(view)
    for number, name in enumerate(("Left", "Bottom")):
        if not getattr(view, f"{name}AxisUseCustomLabels"):
            axis = view.GetClientSideObject().GetChart().GetAxis(number)
            ticks = round_numbers(axis.GetMinimum(), axis.GetMaximum())
            setattr(view, f"{name}AxisUseCustomLabels", 1)
            setattr(view, f"{name}AxisLabels",
                    [text for tick in ticks for text in (repr(tick), f"{tick:.10g}")])
