"""Writes ONNX's conformance vectors for the operations that armlet has, as the text that onnx_test.cpp reads."""

import sys
from pathlib import Path

import onnx
from onnx import numpy_helper

DEFAULTS = {"alpha": 1, "beta": 1, "transA": 0, "transB": 0, "epsilon": 1e-5, "axis": -1, "group": 1}
PATTERNS = (
    "test_gemm_*",
    "test_matmul_?d",
    "test_instancenorm_*",
    "test_layer_normalization_*",
    "test_conv_*",
    "test_basic_conv_*",
    "../pytorch-converted/test_Conv2d*",
)
WINDOW = {"strides": [1, 1], "dilations": [1, 1], "pads": [0, 0, 0, 0]}


def padding_to_keep_size(sizes: list[int], kernel: list[int], strides: list[int]) -> list[int]:
    """What SAME_LOWER means."""
    totals = [
        (size - 1) // stride * stride + taps - size for size, taps, stride in zip(sizes, kernel, strides, strict=True)
    ]
    return [(total + 1) // 2 for total in totals] + [total // 2 for total in totals]


def export(nodes: Path) -> list[object]:
    words: list[object] = []
    for pattern in PATTERNS:
        for case in sorted(nodes.glob(pattern)):
            if "expanded" in case.name:  # the same vectors, for a graph of simpler operators
                continue
            graph = onnx.load(str(case / "model.onnx")).graph
            (node,) = graph.node
            attributes = (
                DEFAULTS | WINDOW | {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
            )
            inputs = [onnx.load_tensor(str(file)) for file in sorted(case.glob("test_data_set_0/input_*.pb"))]
            output = onnx.load_tensor(str(case / "test_data_set_0/output_0.pb"))
            tensors = [numpy_helper.to_array(tensor) for tensor in (*inputs, *graph.initializer, output)]
            if attributes.get("auto_pad") == b"SAME_LOWER":
                attributes["pads"] = padding_to_keep_size(
                    tensors[0].shape[2:], tensors[1].shape[2:], attributes["strides"]
                )
            words += [case.name, node.op_type, *(attributes[name] for name in DEFAULTS)]
            words += [*(number for name in WINDOW for number in attributes[name]), len(tensors)]
            for tensor in tensors:
                words += [tensor.ndim, *tensor.shape, *tensor.ravel().tolist()]
    return words


if __name__ == "__main__":
    Path(sys.argv[2]).write_text("".join(f"{word}\n" for word in export(Path(sys.argv[1]))))
