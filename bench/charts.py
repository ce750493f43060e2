"""The look that all charts share."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

# Imported by name, since the matplotlib of Debian 12 has no type annotations.
matplotlib = import_module("matplotlib")
Figure = import_module("matplotlib.figure").Figure


def panels(width: float, heights: Sequence[float]) -> tuple[Any, list[Any]]:
    """A figure with one panel above another. Sizes are in inches."""
    matplotlib.rcParams.update(
        {"axes.spines.top": False, "axes.spines.right": False, "svg.fonttype": "none", "svg.hashsalt": "armlet"}
    )
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    return figure, list(figure.subplots(len(heights), squeeze=False, gridspec_kw={"height_ratios": heights})[:, 0])


def save(figure: Any, path: Path) -> None:
    """An SVG holds no date, so the same figures give the same file."""
    try:
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot write {path}: {error}")
