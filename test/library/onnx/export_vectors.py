"""Writes ONNX's conformance vectors for the operations that armlet has, as the text that onnx_test.cpp reads."""

import sys
from pathlib import Path

import onnx
from onnx import numpy_helper

DEFAULTS = {"alpha": 1, "beta": 1, "transA": 0, "transB": 0, "epsilon": 1e-5, "axis": -1}


def export(nodes: Path) -> list[object]:
    words: list[object] = []
    for pattern in ("test_gemm_*", "test_matmul_?d", "test_instancenorm_*", "test_layer_normalization_*"):
        for case in sorted(nodes.glob(pattern)):
            if "expanded" in case.name:  # the same vectors, for a graph of simpler operators
                continue
            (node,) = onnx.load(str(case / "model.onnx")).graph.node
            attributes = DEFAULTS | {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
            files = [*sorted(case.glob("test_data_set_0/input_*.pb")), case / "test_data_set_0/output_0.pb"]
            words += [case.name, node.op_type, *attributes.values(), len(files)]
            for file in files:
                tensor = numpy_helper.to_array(onnx.load_tensor(str(file)))
                words += [tensor.ndim, *tensor.shape, *tensor.ravel().tolist()]
    return words


if __name__ == "__main__":
    Path(sys.argv[2]).write_text("".join(f"{word}\n" for word in export(Path(sys.argv[1]))))
