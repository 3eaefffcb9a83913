"""One panel for each measure of a placement, against run time."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

STYLES = {"foamscope map": ("#0072b2", "o"), "linear": ("#009e73", "s"),
          "round-robin": ("#d55e00", "D")}
OTHERS = "foamscope map's, with random swaps"


def plot(file: Path, title: str, values: dict[str, list[float]], notes: dict[str, str],
         times: dict[str, list[float]]) -> None:
    figure = Figure(figsize=(12, 6.4), dpi=110)
    panels = figure.subplots(2, 4, sharey=True)
    for panel, (measure, numbers) in zip(panels.flat, values.items()):
        for (name, seconds), number in zip(times.items(), numbers):
            colour, marker = STYLES.get(name, ("#8c8c8c", "."))
            middle = median(seconds)
            panel.errorbar(number, middle, [[middle - min(seconds)], [max(seconds) - middle]],
                           fmt=marker, color=colour, markersize=6 if name in STYLES else 9,
                           elinewidth=1, zorder=3 if name in STYLES else 2,
                           label=name if name in STYLES else OTHERS)
        panel.set_xlabel(measure)
        panel.set_title(notes[measure], fontsize=10, color="#444444")
        panel.locator_params(axis="x", nbins=5)
        panel.grid(color="#e8e8e8")
        panel.spines[["top", "right"]].set_visible(False)
    for panel in panels[:, 0]:
        panel.set_ylabel("Measured run time, s")
        panel.set_ylim(bottom=0)
    handles, labels = panels[0, 0].get_legend_handles_labels()
    legend = dict(zip(labels, handles))
    figure.legend(legend.values(), legend, loc="lower center", ncol=4, frameon=False)
    figure.suptitle(title, fontsize=11)
    figure.tight_layout(rect=(0, 0.05, 1, 1), h_pad=2)
    figure.savefig(file)
