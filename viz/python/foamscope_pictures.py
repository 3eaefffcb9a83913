#!/usr/bin/env pvpython
"""Renders the standard pictures of a capture, with ParaView and the FoamScope plugin."""

import argparse
import importlib.util
import math
import os
import re
import sys
import textwrap
from pathlib import Path
from typing import Any, NoReturn

from paraview import simple
from vtkmodules import vtkRenderingOpenGL2

PLUGIN = Path(__file__).resolve().parents[1] / "lib/paraview/FoamScope/FoamScope.so"
if importlib.util.find_spec("foamscope_layout") is None and PLUGIN.exists():
    simple.LoadPlugin(str(PLUGIN), remote=False, ns=vars(simple))

try:
    import foamscope_layout
    from foamscope_layout import lettering, look, scenes
except ImportError:
    sys.exit("foamscope-pictures: ParaView has not loaded the FoamScope plugin; run this under "
             "scripts/with-env, or set PV_PLUGIN_PATH to foamscope's lib/paraview")

EPILOG = """\
pictures:
  mesh.png      each subdomain in the colour of its rank's figure, if there is a mesh
  traffic.png   the graph of the ranks, with tubes by bytes
  waits.png     the same with the longest waits, if they were measured
  ranks.png     the time of each rank
  steps.png     the time of each step
  overview.png  the standard layout

example: xvfb-run -a foamscope-pictures myCase pictures
"""
SPANS = {"whole": "Whole run", "step": "Per step", "cumulative": "Cumulative"}
# The layout's fonts are made for this size.
USUAL_SIZE = (1600, 900)


def fail(message: str) -> NoReturn:
    print(f"foamscope-pictures: {message}", file=sys.stderr)
    sys.exit(2)


def picture_size(text: str) -> list[int]:
    found = re.fullmatch(r"(\d+)[xX](\d+)", text)
    size = [int(side) for side in found.groups()] if found else [0]
    if min(size) < 320 or max(size) > 8192 or max(size) > 4 * min(size):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not WIDTHxHEIGHT, each from 320 to 8192 and at most 4 times the other")
    return size


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="foamscope-pictures", description=__doc__, epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("capture", help="a case, a capture directory or a capture file")
    parser.add_argument("folder", type=Path, help="for the pictures; earlier ones are replaced")
    parser.add_argument("--colour", "--color", choices=look.FIGURES, default="compute_s",
                        metavar="NAME",
                        help=f"what colours the mesh: {', '.join(look.FIGURES)} (%(default)s)")
    parser.add_argument("--span", choices=SPANS,
                        help="what the figures cover (whole; with --time, step)")
    parser.add_argument("--time", type=float, help="show the step nearest to it (the last)")
    parser.add_argument("--size", type=picture_size, default="1920x1080", metavar="WxH",
                        help="in pixels (%(default)s)")
    parser.add_argument("--caption", default="", metavar="TEXT",
                        help="a line of your own, under each heading")
    parser.add_argument("--state", action="store_true",
                        help="also write layout.pvsm, for File > Load State")
    options = parser.parse_args()
    if options.time is not None and not math.isfinite(options.time):
        parser.error("--time must be a finite number")
    options.span = SPANS[options.span or ("whole" if options.time is None else "step")]
    return options


def needs_a_display() -> bool:
    has = {name for name in dir(vtkRenderingOpenGL2) if name.endswith("RenderWindow")}
    return "vtkXOpenGLRenderWindow" in has and not has & {"vtkEGLRenderWindow",
                                                          "vtkOSOpenGLRenderWindow"}


def describe(reader: Any, span: str, caption: str) -> str:
    """The reader's notes are too long for a picture, so this has only the gravest."""
    ranks = look.rank_count(reader)
    facts = [os.path.basename(reader.GetPropertyValue("Case") or ""),
             f"{ranks:,} rank{'s' * (ranks != 1)}", span]
    sentences = [", ".join(filter(None, facts)) + ".",
                 "Generated from a model, not measured." * look.flag(reader, "generated"),
                 "The capture is incomplete." * (not look.flag(reader, "complete")), caption]
    return textwrap.fill(" ".join(filter(None, sentences)), 130, max_lines=2)


def save(what: Any, name: str, options: argparse.Namespace) -> None:
    file = options.folder / f"{name}.png"
    if not simple.SaveScreenshot(str(file), what, ImageResolution=options.size):
        fail(f"{file}: could not be written")
    print(file)


def save_alone(view: Any, name: str, options: argparse.Namespace) -> None:
    view.ViewSize = options.size
    if view.GetXMLName() == "RenderView":
        scenes.aim(view, options.size[0] / options.size[1])
    save(view, name, options)


def save_all(reader: Any, views: Any, span: str, options: argparse.Namespace) -> None:
    in_3d = [view for view in (views.mesh, views.graph) if view]
    text = describe(reader, span, options.caption)
    for view in in_3d:
        look.caption(view, "Caption", text, 13, Color=look.FAINT,
                     Position=[0.02, 0.865 - 0.03 * text.count("\n")])
    if options.state:
        simple.SaveState(str(options.folder / "layout.pvsm"))
        print(options.folder / "layout.pvsm")
    every = [*in_3d, views.ranks, views.steps]
    for view in (views.ranks, views.steps):
        view.LeftAxisTitle += "\n "  # Empty lines are a chart's only margins.
    views.layout.SetSize(*options.size)
    for view in every:
        lettering.enlarge(view, min(side / usual for side, usual in zip(options.size, USUAL_SIZE)))
        lettering.thin_ticks(view)
    for view in in_3d:
        scenes.aim(view, view.ViewSize[0] / view.ViewSize[1])
    save(views.layout, "overview", options)

    for view in every:
        lettering.enlarge(view, 1.6)
    if views.mesh:
        save_alone(views.mesh, "mesh", options)
    heading = scenes.heading_of(views.graph)
    heading.Text = "Who talks to whom: the bytes of the whole run"
    save_alone(views.graph, "traffic", options)
    if look.is_measured(reader, "wait_s"):
        # Each rank waits for most others at times, and those tubes would hide the rest.
        reader.TubesBy, reader.LinkLimit = "Wait", look.rank_count(reader)
        heading.Text = "Who waits for whom: the run's longest waits, narrowing towards their cause"
        save_alone(views.graph, "waits", options)
    for name, view, covered in (("ranks", views.ranks, span), ("steps", views.steps, "")):
        view.ChartTitle = f" \n{view.ChartTitle}"
        view.LeftAxisTitle = f" \n{view.LeftAxisTitle}"
        view.BottomAxisTitle += "\n\n" + look.literal(describe(reader, covered, options.caption))
        save_alone(view, name, options)


def main() -> None:
    options = parse()
    if needs_a_display() and not os.environ.get("DISPLAY"):
        fail("this ParaView needs a display; put xvfb-run -a before the command")
    reader = simple.FoamScopeReader(FileName=os.path.abspath(options.capture), Span=options.span)
    try:
        foamscope_layout.open_capture(reader)
    except ValueError:
        sys.exit(2)  # The reader has said why.
    time = foamscope_layout.go_to(reader, options.time)
    if not look.is_measured(reader, options.colour):
        fail(f"{options.capture}: {options.colour} was not measured")
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        # Not every capture gives these, and another's must not pass for its own.
        for name in ("mesh.png", "waits.png"):
            (options.folder / name).unlink(missing_ok=True)
    except OSError as error:
        fail(f"{options.folder}: {error.strerror}")
    views = foamscope_layout.build(reader, time, options.colour)
    if notes := reader.GetPropertyValue("Notes"):
        print(notes, file=sys.stderr)
    if not views.mesh:
        print("There is no mesh that ParaView can paint, so mesh.png is left out.", file=sys.stderr)
    span = {"Whole run": "the whole run", "Per step": f"the step at time {time:g}",
            "Cumulative": f"the run up to time {time:g}"}[options.span]
    save_all(reader, views, span, options)


if __name__ == "__main__":
    main()
