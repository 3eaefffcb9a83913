"""The two 3D views: the painted mesh, and the graph of the ranks."""

import math
from typing import Any, Optional, Sequence

from paraview import simple

from foamscope_layout import look
from foamscope_layout.mesh import Mesh, is_flat

MOST_LABELS = 32
MOST_OPAQUE = 512


def _prepare(view: Any, heading: str) -> None:
    view.UseColorPaletteForBackground, view.Background = 0, look.WHITE
    view.OrientationAxesVisibility = 0
    view.CameraParallelProjection = view.UseFXAA = 1
    view.KeyLightWarmth = view.FillLightWarmth = 0.5
    look.caption(view, "Heading", heading, 20, Bold=1, Position=[0.02, 0.91])


def heading_of(view: Any) -> Any:
    """The Text source at the top of one of the two views."""
    return next(shown.Input for shown in view.Representations
                if shown.GetXMLName() == "TextSourceRepresentation")


def _legend(colours: Any, view: Any, title: str, position: list[float], length: float) -> Any:
    bar = simple.GetScalarBar(colours, view)
    simple.SetProperties(
        bar, Title=title, ComponentTitle="", TitleColor=look.INK, LabelColor=look.INK,
        TitleFontSize=16, LabelFontSize=14, AutoOrient=0, Orientation="Horizontal",
        WindowLocation="Any Location", Position=position, ScalarBarLength=length,
        ScalarBarThickness=12, AddRangeLabels=0, Visibility=1, DrawBackground=1,
        BackgroundColor=look.VEIL, BackgroundPadding=8)
    return bar


def _colour_by(shown: Any, array: str) -> Any:
    """With a colour map of its own, so that the user's are left as they are."""
    shown.ColorArrayName, shown.UseSeparateColorMap = ["CELLS", array], 1
    shown.LookupTable = simple.GetColorTransferFunction(array, shown, separate=True)
    return shown.LookupTable


def _colour_by_figure(shown: Any, reader: Any, array: str, view: Any, left: float) -> None:
    colours = _colour_by(shown, array)
    least, most = look.range_of(reader, array)
    # Ranks that are all alike get the middle of the scale, and not its alarming end.
    most = max(most, 2 * least) if least <= most and most > 0 else 1
    colours.RGBPoints = [part for at, colour in enumerate(look.HEAT)
                         for part in (most * at / (len(look.HEAT) - 1), *colour)]
    colours.ColorSpace, colours.NanColor = "Lab", look.GREY
    _legend(colours, view, look.title_of(reader, array), [left, 0.06], 0.4)


def _show_surface(mesh: Mesh, view: Any) -> Any:
    shown = simple.Show(mesh.painted, view, Representation="Surface")
    if mesh.is_flat:
        shown.Ambient, shown.Diffuse = 1, 0
        simple.Show(mesh.foam, view, Representation="Feature Edges", ColorArrayName=[None, ""],
                    AmbientColor=look.FAINT, DiffuseColor=look.FAINT, Pickable=0)
    else:
        shown.Ambient, shown.Diffuse = 0.45, 0.6
    if mesh.has_patches and not mesh.is_flat:
        # Without the near walls, one sees the far ones and the bodies in the flow.
        shown.BlockSelectors = ["//boundary"]
        shown.BackfaceRepresentation = "Cull Frontface"
    return shown


def _label_ranks(reader: Any, view: Any) -> None:
    if look.rank_count(reader) > MOST_LABELS:
        return
    centres = simple.TableToPoints(registrationName="Labels", XColumn="x", YColumn="y", ZColumn="z",
                                   Input=simple.OutputPort(reader, look.RANKS))
    # What ParaView labels a selection with. A selection itself would be taken for the user's.
    simple.Show(centres, view, "DataLabelRepresentation", PointLabelVisibility=1,
                PointFieldDataArrayName="rank", PointLabelColor=look.INK, PointLabelFontSize=15,
                PointLabelBold=1, PointLabelJustification="Center")


def show_mesh(mesh: Mesh, reader: Any, array: str, view: Any) -> None:
    _prepare(view, look.FIGURES[array][0])
    _colour_by_figure(_show_surface(mesh, view), reader, array, view, 0.3)
    if mesh.is_flat and look.flag(reader, "on_the_mesh"):
        _label_ranks(reader, view)


def _cells_with(reader: Any, array: str, name: str, view: Any) -> Any:
    cells = simple.Threshold(registrationName=name, Input=reader, Scalars=["CELLS", array],
                             ThresholdMethod="Above Upper Threshold")
    cells.UpperThreshold = 0  # As an argument, it would be taken for unset.
    return simple.Show(cells, view, Ambient=0.25, Diffuse=0.8, Specular=0.25, SpecularPower=30)


def _let_the_worst_shine_through(balls: Any, tubes: Any) -> None:
    colours = balls.LookupTable
    colours.EnableOpacityMapping = 1
    colours.ScalarOpacityFunction.Points = [0, 0.02, 0.5, 0, colours.RGBPoints[-4] / 2, 1, 0.5, 0]
    tubes.Opacity = 0.02


def show_graph(reader: Any, mesh: Optional[Mesh], view: Any) -> None:
    _prepare(view, "The ranks and their links")
    if mesh and look.flag(reader, "on_the_mesh"):
        simple.SetProperties(_show_surface(mesh, view), ColorArrayName=[None, ""], Pickable=0,
                             AmbientColor=look.GREY, DiffuseColor=look.GREY, Opacity=0.14)
    array = "caused_s" if look.is_measured(reader, "caused_s") else "compute_s"
    balls = _cells_with(reader, "rank", "Balls", view)
    tubes = _cells_with(reader, "between_hosts", "Tubes", view)
    _colour_by_figure(balls, reader, array, view, 0.06)
    _label_ranks(reader, view)
    if look.rank_count(reader) > MOST_OPAQUE and not is_flat(_bounds_of([balls])):
        _let_the_worst_shine_through(balls, tubes)
    kinds = _colour_by(tubes, "between_hosts")
    kinds.InterpretValuesAsCategories = kinds.AnnotationsInitialized = 1
    kinds.Annotations = ["0", "Within a host", "1", "Between hosts"]
    kinds.IndexedColors = look.GREY + look.BLUE
    if look.range_of(reader, "host")[1] > 0:
        _legend(kinds, view, "", [0.62, 0.06], 0.32).TextPosition = (
            "Ticks left/bottom, annotations right/top")


def _sizes(bounds: Sequence[float]) -> list[float]:
    return [bounds[axis + 1] - bounds[axis] for axis in (0, 2, 4)]


def _bounds_of(shapes: list[Any]) -> list[float]:
    boxes = [shown.Input.GetDataInformation().GetBounds() for shown in shapes]
    boxes = [box for box in boxes if box[0] <= box[1]]
    return [(max if at % 2 else min)(box[at] for box in boxes) for at in range(6)]


def _is_bare(shown: Any) -> bool:
    return ("Input" in shown.ListProperties()
            and shown.Input.GetXMLName() in ("FoamScopeOnMesh", "TableToPolyData"))


def _unit(vector: Sequence[float]) -> list[float]:
    return [part / math.hypot(*vector) for part in vector]


def _cross(a: Sequence[float], b: Sequence[float]) -> list[float]:
    return [a[at - 2] * b[at - 1] - a[at - 1] * b[at - 2] for at in range(3)]


def aim(view: Any, aspect: float) -> None:
    """Fits the scene between the heading and the legends, in a view of this width / height.

    A flat scene is seen from the front, and any other from a corner, with z upwards.
    """
    view.Update()
    shapes = [shown for shown in view.Representations if "Pickable" in shown.ListProperties()]
    bounds = _bounds_of(shapes)
    towards, up = _unit([-0.45, -1, 0.5]), [0.0, 0.0, 1.0]
    # Balls would make a flat case look thick.
    bare = _bounds_of([shown for shown in view.Representations if _is_bare(shown)] or shapes)
    if is_flat(bare):
        thinnest = min((2, 1, 0), key=_sizes(bare).__getitem__)
        towards = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]][thinnest]
        up = [0.0, 1.0, 0.0] if thinnest == 2 else up
    else:
        # Ranks crowd around a body in a wide domain, so the backdrop may be cut off.
        subject = _bounds_of([shown for shown in shapes if shown.Pickable])
        bounds = [0.7 * near + 0.3 * far for near, far in zip(subject, bounds)]
    right = _unit(_cross(up, towards))
    up = _cross(towards, right)
    width, height = (sum(abs(part) * size for part, size in zip(direction, _sizes(bounds)))
                     for direction in (right, up))
    scale = max(height / 0.64, width / aspect / 0.94) / 2 or 1
    centre = [(bounds[axis] + bounds[axis + 1]) / 2 for axis in (0, 2, 4)]
    focus = [part - 0.04 * scale * rise for part, rise in zip(centre, up)]
    view.CameraPosition = [part + 40 * scale * way for part, way in zip(focus, towards)]
    view.CameraFocalPoint, view.CameraViewUp, view.CameraParallelScale = focus, up, scale
    view.CenterOfRotation = centre
