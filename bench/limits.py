"""The limit of a job on a modelled core: the fewest cycles in which the core could do it.

That is the longer of two times: the job's arithmetic at the core's peak, and moving each of its bytes once from the
nearest cache that holds them all. It is an estimate, which counts no stores, and in which a cache keeps no part of what
does not quite fit.
"""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FLOAT_BYTES = 4
FLOAT_LANES = 4
NORM_OPERATIONS = 3  # for each element: its sum, its square, and its scaling
SCALING_OPERATIONS = 3  # to add an int32 sum to a float output
Q4_BLOCK_WEIGHTS = 32
Q4_BLOCK_BYTES = 18
WINOGRAD_SAVING = 4  # F(4x4, 3x3) has a quarter of the multiplications
IMAGE_CHANNELS = 3


@dataclass(frozen=True)
class Core:
    macs: float  # float32 multiply-adds per cycle
    int8_macs: float
    fp16: bool
    bf16: bool
    levels: tuple[tuple[float, float], ...]  # KiB and bytes per cycle, from L1 out to DRAM

    def macs_in(self, kind: str) -> float:
        if kind == "f16fast":
            return 2 * self.macs
        if kind == "bf16" and self.bf16:
            return 4 * self.macs
        return self.macs

    def cycles_to_move(self, size: float) -> float:
        return size / next(rate for kib, rate in self.levels if size <= kib * 1024)


CORES = {
    "a53": Core(3, 6, False, False, ((32, 8), (512, 6.4), (math.inf, 1.68))),
    "a55": Core(4, 16, True, False, ((32, 8), (128, 8), (2048, 6.4), (math.inf, 3.37))),
    "a72": Core(4, 8, False, False, ((32, 16), (1024, 8), (math.inf, 2.91))),
    "a76": Core(8, 32, True, False, ((64, 32), (512, 21.3), (2048, 12.8), (math.inf, 5.82))),
    "a710": Core(8, 64, True, True, ((32, 48), (512, 21.3), (4096, 12.8), (math.inf, 7.11))),
    "v1": Core(16, 128, True, True, ((64, 48), (1024, 32), (32768, 12.8), (math.inf, 10.7))),
    "a72-32": Core(4, 8, False, False, ((32, 16), (1024, 8), (math.inf, 2.91))),
}


def bytes_of(kind: str) -> int:
    return FLOAT_BYTES if kind == "f32" else 2


def gemm(core: Core, kind: str, m: int, n: int, k: int) -> float:
    elements = m * k + n * k + m * n
    return max(m * n * k / core.macs_in(kind), core.cycles_to_move(elements * bytes_of(kind)))


def qgemm(core: Core, kind: str, m: int, n: int, k: int) -> float:
    float_operations: float = SCALING_OPERATIONS * m * n
    weight_bytes: float = n * k
    if kind == "q4":
        unpacking = n * k / FLOAT_LANES  # one vector operation for every 16 weights
        float_operations = float_operations * k / Q4_BLOCK_WEIGHTS + unpacking
        weight_bytes *= Q4_BLOCK_BYTES / Q4_BLOCK_WEIGHTS
    arithmetic = m * n * k / core.int8_macs + float_operations / core.macs
    return max(arithmetic, core.cycles_to_move(weight_bytes + FLOAT_BYTES * m * (k + n)))


def norm(core: Core, kind: str, *sizes: int) -> float:
    size = math.prod(sizes) * bytes_of(kind)
    return max(NORM_OPERATIONS * size / FLOAT_BYTES / core.macs, core.cycles_to_move(size))


def conv(
    core: Core, kind: str, height: int, width: int, inputs: int, outputs: int, kernel: int, stride: int, groups: int
) -> float:
    pixels = math.ceil(height / stride) * math.ceil(width / stride)
    weights = outputs * inputs // groups * kernel**2
    macs: float = pixels * weights
    if (kernel, stride, groups) == (3, 1, 1):
        macs /= WINOGRAD_SAVING
    elements = height * width * inputs + weights + pixels * outputs
    return max(macs / core.macs_in(kind), core.cycles_to_move(elements * bytes_of(kind)))


def network(core: Core, kind: str, side: int, layers: Path) -> float:
    total = 0.0
    inputs = IMAGE_CHANNELS
    for layer in csv.DictReader(layers.read_text().splitlines()):
        outputs, kernel, stride, groups = (int(layer[name] or 1) for name in ("channels", "kernel", "stride", "groups"))
        if layer["op"] == "conv":
            total += conv(core, kind, side, side, inputs, outputs, kernel, stride, groups)
        if layer["op"] == "norm":
            total += norm(core, kind, inputs, side, side)
        side = side * stride if layer["op"] == "upsample" else math.ceil(side / stride)
        inputs = outputs
    return total


def limit(op: str, core: Core, kind: str, size: tuple[str, ...]) -> float:
    """`size` is as the probe takes it."""
    if op == "network":
        side, _padding, layers = size
        return network(core, kind, int(side), Path(layers))
    of: dict[str, Callable[..., float]] = {"gemm": gemm, "qgemm": qgemm, "norm": norm, "rownorm": norm, "conv": conv}
    return of[op](core, kind, *map(int, size))
