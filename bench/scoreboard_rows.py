"""What the scoreboard times, and what passes.

A row is one call: an operation on a modelled core, in one type and mode, at one shape. The shapes are those that
scoreboard/*-shapes.csv list, or fresh ones that are drawn from a seed.
"""

import csv
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from limits import CORES, Q4_BLOCK_WEIGHTS

RANDOM_SHAPES = 8
DECODE_SHARE = 0.25  # of the random matrices, which have one row or two
DEPTHWISE_SHARE = 0.3  # of the random convolutions
LEAST_NORM_EXPONENT = 0.2  # keeps a random norm from having a single pixel


@dataclass(frozen=True)
class Operation:
    marks: dict[str, float]  # for each type, the geometric mean of the speed-ups that passes
    floor: float  # the least speed-up of any row that passes
    modes: tuple[str, ...] = ("packed",)  # a GEMM's shape names its own
    largest_random: tuple[int, ...] = ()


OPERATIONS = {
    "gemm": Operation({"f32": 1.05, "f16": 1.25, "bf16": 1.25, "f16fast": 1.07}, 0.95, largest_random=(600, 600, 600)),
    "norm": Operation({"f32": 2.0, "f16": 2.0, "bf16": 2.0}, 1.0, ("nchw", "nhwc", "packed"), (3, 200, 8000)),
    "rownorm": Operation({"f32": 2.0, "f16": 2.0, "bf16": 2.0}, 1.2, ("layer", "rms"), (400, 3000)),
    "conv": Operation({"f32": 1.3, "f16fast": 1.3}, 0.95, largest_random=(70, 70, 130, 130)),
    "qgemm": Operation({"q4": 1.5, "q8": 1.12}, 0.95, largest_random=(100, 1500, 40)),
    "network": Operation({"f32": 1.35, "f16fast": 1.35}, 1.05),
}


@dataclass(frozen=True)
class Shape:
    name: str
    size: tuple[str, ...]  # the columns of the shapes file; for a network, then the path of its layers
    modes: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    op: str
    core: str
    type: str
    mode: str
    shape: str
    size: tuple[str, ...]

    def arguments(self) -> list[str]:
        """For the probe."""
        if self.op == "gemm":
            return [self.op, self.type, *self.size, self.mode]
        return [self.op, self.type, self.mode, *self.size]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def listed_shapes(data: Path, op: str) -> Iterator[Shape]:
    for line in read_csv(data / f"{op}-shapes.csv"):
        name = line.pop("name")
        modes = (line.pop("weights"),) if op == "gemm" else OPERATIONS[op].modes
        size = list(line.values())
        if op == "network":
            size.append(str(data.resolve() / "networks" / f"{name}.csv"))
        yield Shape(name, tuple(size), modes)


def random_size(draw: random.Random, op: str) -> list[int]:
    """Each dimension is uniform in its logarithm."""
    least_exponent = LEAST_NORM_EXPONENT if op == "norm" else 0
    size = [round(largest ** draw.uniform(least_exponent, 1)) for largest in OPERATIONS[op].largest_random]
    if op in ("gemm", "qgemm", "rownorm") and draw.random() < DECODE_SHARE:
        size[0] = draw.choice([1, 2])
    if op == "qgemm":
        size[2] *= Q4_BLOCK_WEIGHTS
    if op == "conv":
        height, width, inputs, outputs = size
        groups = inputs if draw.random() < DEPTHWISE_SHARE else 1
        kernel = draw.choice([1, 3, 3, 3, 5, 7])
        stride = draw.choice([1, 1, 2])
        return [height, width, inputs, outputs if groups == 1 else groups, kernel, stride, groups]
    return size


def random_shapes(seed: int, op: str) -> Iterator[Shape]:
    if not OPERATIONS[op].largest_random:
        return
    draw = random.Random(seed)
    for _ in range(RANDOM_SHAPES):
        size = tuple(map(str, random_size(draw, op)))
        weights = draw.choice(["packed", "per_call"])  # drawn for every operation: a seed's shapes depend on it
        yield Shape("x".join(size), size, (weights,) if op == "gemm" else OPERATIONS[op].modes)


def is_timed(op: str, core: str, kind: str) -> bool:
    if kind == "f16fast" and not CORES[core].fp16:
        return False
    return not (op == "network" and core.endswith("-32"))


def rows_of(op: str, data: Path, seed: int | None) -> Iterator[Row]:
    shapes = listed_shapes(data, op) if seed is None else random_shapes(seed, op)
    for core, kind, shape in itertools.product(CORES, OPERATIONS[op].marks, shapes):
        if is_timed(op, core, kind):
            yield from (Row(op, core, kind, mode, shape.name, shape.size) for mode in shape.modes)
