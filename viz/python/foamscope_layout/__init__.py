"""The standard views of a capture: its cost on the mesh, its graph, and two charts."""

from dataclasses import dataclass
from typing import Any, Optional

from paraview import simple

from foamscope_layout import charts, mesh, scenes

MARK = "foamscope_layout"


@dataclass(frozen=True)
class Views:
    layout: Any
    mesh: Optional[Any]  # None when ParaView has no mesh that fits the capture.
    graph: Any
    ranks: Any
    steps: Any


def open_capture(reader: Any) -> None:
    """Raises ValueError, with the reader's message, when the capture cannot be read."""
    reader.UpdatePipelineInformation()
    error = reader.GetPropertyValue("Error") if reader.FileName else "the reader has no file"
    if error:
        raise ValueError(error)


def go_to(reader: Any, time: Optional[float]) -> float:
    """Moves ParaView to the step nearest to `time`, or to the last, and gives its time."""
    times: list[float] = list(reader.GetProperty("TimestepValues")) or [0.0]
    wanted = times[-1] if time is None else time
    step = min(times, key=lambda each: abs(each - wanted))
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.AnimationTime = step
    reader.UpdatePipeline(step)
    return step


def _registered() -> list[Any]:
    """Each comes before those that it uses."""
    sources = sorted(simple.GetSources().items(), key=lambda entry: -int(entry[0][1]))
    return [*simple.GetViews(), *simple.GetLayouts().values(), *(each for _, each in sources)]


def _remove_earlier(mark: str) -> None:
    for proxy in _registered():
        if proxy.GetAnnotation(MARK) != mark:
            continue
        consumers = [proxy.GetConsumerProxy(at) for at in range(proxy.GetNumberOfConsumers())]
        # A filter of the user's keeps its input.
        if not any(each and each.GetXMLGroup() == "filters" for each in consumers):
            simple.Delete(proxy)


def _arrange(layout: Any, left: list[Any], right: list[Any]) -> None:
    layout.SplitHorizontal(0, 0.64)
    for cell, views in ((1, left), (2, right)):
        if len(views) > 1:
            cell = layout.SplitVertical(cell, 0.5)
        for offset, view in enumerate(views):
            layout.AssignView(cell + offset, view)


def _room() -> tuple[int, int]:
    """A new tab has no size until the window has drawn it, but it will have that of the others."""
    sizes = [tuple(layout.GetSize()) for layout in simple.GetLayouts().values()]
    width, height = max(sizes, default=(0, 0))
    return (width, height) if min(width, height) > 400 else (1600, 1000)


def build(reader: Any, time: Optional[float] = None, array: str = "compute_s") -> Views:
    """Builds the views in a new tab, in place of those that it built before for this capture.

    They show the step nearest to `time`, or the last, and the mesh is coloured by `array`.
    Raises ValueError when the capture cannot be read.
    """
    open_capture(reader)
    width, height = _room()
    _remove_earlier(reader.FileName)
    time = go_to(reader, time)
    painted = mesh.painted(reader, time)
    theirs = {proxy.GetGlobalID() for proxy in _registered()}

    layout = simple.CreateLayout("FoamScope")
    on_mesh = simple.CreateView("RenderView") if painted else None
    views = Views(layout, on_mesh, simple.CreateView("RenderView"),
                  simple.CreateView(charts.view_type_for_ranks(reader)),
                  simple.CreateView("XYChartView"))
    in_3d = [view for view in (views.mesh, views.graph) if view]
    _arrange(layout, in_3d, [views.ranks, views.steps])
    if painted:
        scenes.show_mesh(painted, reader, array, views.mesh)
    scenes.show_graph(reader, painted, views.graph)
    charts.show_ranks(reader, views.ranks)
    charts.show_steps(reader, views.steps)
    for view in in_3d:
        scenes.aim(view, 0.64 * width / (height / len(in_3d)))

    for proxy in _registered():
        if proxy.GetGlobalID() not in theirs:
            proxy.SetAnnotation(MARK, reader.FileName)
    go_to(reader, time)
    # A window redraws its charts only when told, and the first Render() would undo our cameras.
    views.ranks.StillRender()
    views.steps.StillRender()
    simple._DisableFirstRenderCameraReset()
    simple.SetActiveView(in_3d[0])
    simple.SetActiveSource(reader)
    return views
