"""Line plots for the pages."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from rolecall.reports.rendering import encode_data_url


def render_line_plot(
    lines: Mapping[str, tuple[Sequence[Any], Sequence[float]]], x_label: str, y_label: str
) -> str:
    """Return an SVG data URL. Each of `lines` has a distinct marker, so the plot is legible in grayscale."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure((10, 4))
    axes = figure.add_axes((0.1, 0.13, 0.48, 0.82), xlabel=x_label, ylabel=y_label)
    for (label, (x_values, y_values)), marker in zip(lines.items(), cycle("os^vDP*Xh<>"), strict=False):
        axes.plot(x_values, y_values, marker=marker, markersize=4, label=label)
        if all(isinstance(x, int) for x in x_values):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=8, frameon=False)
    figure.savefig(buffer := io.BytesIO(), format="svg")
    return encode_data_url("image/svg+xml", buffer.getvalue())
