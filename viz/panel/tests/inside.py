"""Runs in ParaView's window, and does there what window.py asks for.

PyQt sees the window's own widgets. Clicks and keys go to the window, as the X server's do, so they
reach only what a user could reach.
"""

import functools
import json
import os
import socket
import statistics
import traceback

from paraview import servermanager, simple
from PyQt5 import QtCore, QtGui, QtWidgets
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtTest import QTest

APP = QtWidgets.QApplication.instance()


@functools.cache
def dock():
    return next(each for each in APP.allWidgets() if each.objectName() == "FoamScopeDock")


def widgets(path):
    """The visible widgets of the panel with these object names, each inside the one before."""
    found = [dock()]
    for name in path.split():
        name, _, index = name.partition(":")
        found = [child for parent in found
                 for child in parent.findChildren(QtWidgets.QWidget, name) if child.isVisible()]
        found = found[int(index):int(index) + 1] if index else found
    return found


def labels(path):
    return [label for widget in widgets(path)
            for label in [widget, *widget.findChildren(QtWidgets.QLabel)]
            if isinstance(label, QtWidgets.QLabel) and label.isVisible()]


def texts(path=""):
    """Of the labels at or in `path`."""
    return [label.text() for label in labels(path)]


def as_drawn(text, form=Qt.AutoText):
    is_rich = form == Qt.RichText or (form == Qt.AutoText and Qt.mightBeRichText(text))
    return QtGui.QTextDocumentFragment.fromHtml(text).toPlainText() if is_rich else text


def drawn_texts(path):
    return [as_drawn(label.text(), label.textFormat()) for label in labels(path)]


def in_window(widget, point):
    parent = widget.parentWidget()
    while parent:
        if parent.objectName() == "report":
            at = widget.mapTo(parent.widget(), point)
            parent.ensureVisible(at.x(), at.y())
        parent = parent.parentWidget()
    return widget.window().windowHandle(), widget.mapTo(widget.window(), point)


def press(widget, point, modifiers=Qt.NoModifier):
    APP.processEvents()
    window, at = in_window(widget, point)
    QTest.mouseClick(window, Qt.LeftButton, modifiers, at)


def click(path, x=8, y=8, with_control=False):
    press(widgets(path)[0], QPoint(x, y), Qt.ControlModifier if with_control else Qt.NoModifier)


def click_cell(path, row):
    table = widgets(path)[0]
    press(table.viewport(), table.visualItemRect(table.item(row, 0)).center())
    return table.item(row, 0).text()


def open_tab(title):
    bar = widgets("charts")[0].tabBar()
    index = [bar.tabText(each) for each in range(bar.count())].index(title)
    press(bar, bar.tabRect(index).center())


def choose(path, text):
    box = widgets(path)[0]
    wanted = box.findText(text)
    assert wanted >= 0
    while box.currentIndex() != wanted:
        QTest.keyClick(box, Qt.Key_Down if box.currentIndex() < wanted else Qt.Key_Up)


def tooltip_at(path, x, y):
    widget, point = widgets(path)[0], QPoint(x, y)
    APP.sendEvent(widget, QtGui.QMouseEvent(QtCore.QEvent.MouseMove, point, Qt.NoButton,
                                            Qt.NoButton, Qt.NoModifier))
    is_on_something = widget.cursor().shape() == Qt.PointingHandCursor
    return as_drawn(QtWidgets.QToolTip.text()) if is_on_something else ""


def tooltips(path, x=None, y=None, spacing=8):
    """Each tooltip along the line at that x or y, or along the middle row, with its middle."""
    widget = widgets(path)[0]
    y = widget.height() // 2 if x is None and y is None else y
    points = ([(each, y) for each in range(0, widget.width(), spacing)] if x is None else
              [(x, each) for each in range(0, widget.height(), spacing)])
    found = {}
    for point in points:
        found.setdefault(tooltip_at(path, *point), []).append(point)
    found.pop("", None)
    QtWidgets.QToolTip.hideText()
    return {text: places[len(places) // 2] for text, places in found.items()}


def turn_wheel(path, x, y, notches):
    widget, point = widgets(path)[0], QPoint(x, y)
    APP.sendEvent(widget, QtGui.QWheelEvent(
        point, widget.mapToGlobal(point), QPoint(), QPoint(0, 120 * notches), Qt.NoButton,
        Qt.NoModifier, Qt.NoScrollPhase, False))


def pixels(path):
    """Rows of lightness, as the widget looks in the panel."""
    widget = widgets(path)[0]
    image = dock().grab(QtCore.QRect(widget.mapTo(dock(), QPoint()), widget.size())).toImage()
    return ([image.pixelColor(x, y).lightness() for x in range(image.width())]
            for y in range(image.height()))


def marker_x(path):
    """The middle of the first thing that is drawn, from the top."""
    row = next(row for row in pixels(path) if min(row) < 128)
    return round(statistics.mean(x for x, value in enumerate(row) if value < 128))


def lightness(path):
    values = [value for row in pixels(path) for value in row]
    return min(values), statistics.mode(values), max(values)


def arrange():
    """Leaves little but the panel, since all is drawn without a graphics card."""
    window = dock().window()
    for kind in (QtWidgets.QDockWidget, QtWidgets.QToolBar):
        for each in window.findChildren(kind, options=Qt.FindDirectChildrenOnly):
            each.setVisible(each is dock())
    window.resize(900, 700)
    set_width(540)


def set_width(width):
    dock().window().resizeDocks([dock()], [width], Qt.Horizontal)
    QTest.qWait(50)
    return dock().width()


def set_dark(is_dark):
    palette = APP.style().standardPalette()
    if is_dark:
        palette = QtGui.QPalette(QtGui.QColor("#353535"))
        palette.setColor(QtGui.QPalette.Base, QtGui.QColor("#232323"))
        palette.setColor(QtGui.QPalette.AlternateBase, QtGui.QColor("#2d2d2d"))
    APP.setPalette(palette)
    QTest.qWait(50)


def ours(kind):
    return [source for source in simple.GetSources().values() if source.GetXMLName() == kind]


def shown():
    return [each.Input for view in simple.GetRenderViews() for each in view.Representations
            if each.GetProperty("Input") and each.Visibility]


def cells_by_rank(proxy):
    """Faces, such as those of a boundary or a ball, give their rank but are not counted."""
    counts = {}
    data = proxy.GetClientSideObject().GetOutputDataObject(0)
    blocks = [data]
    if data.IsA("vtkCompositeDataSet"):
        blocks, walk = [], data.NewIterator()
        walk.InitTraversal()
        while not walk.IsDoneWithTraversal():
            blocks.append(walk.GetCurrentDataObject())
            walk.GoToNextItem()
    for block in blocks:
        ranks = block.GetCellData().GetArray("rank")
        for cell in range(block.GetNumberOfCells()):
            rank = int(ranks.GetTuple1(cell))
            counts[rank] = counts.get(rank, 0) + (block.GetCell(cell).GetCellDimension() == 3)
    return counts


def highlighted(kind):
    """How many cells of each rank are selected in that source, or in what is shown of it."""
    counts = {}
    for source in shown() or simple.GetSources().values():
        origin = source
        while origin.GetXMLName() != kind and origin.GetProperty("Input"):
            origin = origin.Input
        if origin.GetXMLName() == kind and source.SMProxy.GetSelectionInput(0) and (
                "rank" in source.CellData.keys()):
            selected = source.SMProxy.GetSelectionOutput(0)
            selected.UpdatePipeline(simple.GetTimeKeeper().Time)
            counts.update(cells_by_rank(selected))
    return counts


def delete_all():
    for _, source in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(source)


def serve():
    NOTIFIER.setEnabled(False)  # A request may itself handle events.
    request = json.loads(CHANNEL.readline() or "null")
    if request is None:
        APP.exit(0)
        return
    scope = {**globals(), **request["given"], "servermanager": servermanager}
    try:
        *statements, last = request["code"].strip().split("\n")
        exec("\n".join(statements), scope)
        answer = {"value": eval(last.strip(), scope)}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=repr), file=CHANNEL, flush=True)
    NOTIFIER.setEnabled(True)


CHANNEL = socket.socket(fileno=int(os.environ["WINDOW_SOCKET"])).makefile("rw")
NOTIFIER = QtCore.QSocketNotifier(int(os.environ["WINDOW_SOCKET"]), QtCore.QSocketNotifier.Read)
NOTIFIER.activated.connect(serve)
