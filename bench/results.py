"""Reads the JSON that armlet-bench writes, and prints tables."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


@dataclass(frozen=True)
class Result:
    nanoseconds: float
    gflops: float | None  # None where the work is moving bytes
    gbytes: float

    @property
    def rate(self) -> float:
        return self.gflops or self.gbytes


def plain_name(name: str) -> str:
    """A benchmark's name without Google Benchmark's suffixes."""
    return re.sub(r"(/iterations:\d+)?/manual_time$", "", name)


def reference_of(name: str) -> str:
    """What a benchmark is compared with: its base, or else armlet's automatic choice on the same problem."""
    if name.startswith(("pattern/", "threads/")):
        return name.partition("+")[0]
    return name.rpartition("/")[0] + "/armlet"


def read(runs: Sequence[dict[str, Any]]) -> dict[str, Result]:
    """The median of each benchmark's repetitions."""
    repetitions = defaultdict(list)
    for run in runs:
        if run.get("error_occurred"):
            raise ValueError(f"{plain_name(run['run_name'])} failed: {run['error_message']}")
        if run.get("aggregate_name", "median") == "median":
            repetitions[plain_name(run["run_name"])].append(run)
    return {
        name: Result(
            median(run["real_time"] * NANOSECONDS[run["time_unit"]] for run in group),
            median(run["GFLOP/s"] for run in group) if "GFLOP/s" in group[0] else None,
            median(run["GB/s"] for run in group),
        )
        for name, group in repetitions.items()
    }


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is the heading, and whose first column is text."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return "| " + " | ".join(padded) + " |"

    return "\n".join(map(line, [rows[0], rule, *rows[1:]]))
