"""From the student to the weights that ship: tables of bytes, and ONNX graphs of 7-bit layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from aspectmodels.network.encoder import UNIT, ZERO
from fitting.student import Trunk, TwoLayers

_LARGEST_WEIGHT = 63


def quantised(trunk: Trunk, second: TwoLayers, word_hashes: Sequence[int]) -> dict[str, NDArray[Any]]:
    return {
        "words": np.array(word_hashes, np.uint32),
        "features": _table(trunk.features.weight),
        "gaps": _table(trunk.gaps.weight),
        "places": _table(trunk.places.weight),
        "word.onnx": _graph([trunk.word.inner, trunk.word.outer]),
        **{f"pool{block}.onnx": _graph([pool]) for block, pool in trunk.pools.items()},
        **{
            f"block{at}.onnx": _graph([own.inner, own.outer], is_residual=True)
            for at, own in enumerate(trunk.blocks)
        },
        "heads.onnx": _graph([trunk.heads], gives_scores=True),
        "second.onnx": _graph([second.inner, second.outer], gives_scores=True),
    }


def _table(weights: Tensor) -> NDArray[np.int8]:
    return (weights.detach().numpy() * UNIT).round().clip(-127, 127).astype(np.int8)


def _graph(
    layers: Sequence[nn.Linear], gives_scores: bool = False, is_residual: bool = False
) -> NDArray[np.uint8]:
    """A layer that gives bytes is a convolution of one token, which runs twice as fast as a product.

    Between two layers a byte counts from nought, which makes the cut at nought their ReLU.
    """
    constants = {"one": np.float32(1), "zero": np.uint8(ZERO), "nought": np.uint8(0), "axes": np.array([0])}
    nodes = []

    def node(operator: str, *inputs: str, **attributes: int) -> str:
        domain = "com.microsoft" if operator.startswith("Q") else ""
        nodes.append(helper.make_node(operator, inputs, [f"step{len(nodes)}"], domain=domain, **attributes))
        return nodes[-1].output[0]

    below, zero = node("Unsqueeze", "inputs", "axes"), "zero"
    for at, layer in enumerate(layers):
        weights, bias = layer.weight.detach().numpy(), layer.bias.detach().numpy()
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-4) / np.float32(_LARGEST_WEIGHT)
        rounded, is_last = (weights / scales[:, None]).round().astype(np.int8), at == len(layers) - 1
        own = {
            f"weights{at}": rounded.T if is_last and gives_scores else rounded[:, :, None],
            f"scales{at}": scales,
            f"offsets{at}": np.zeros(len(scales), np.int8),
            f"bias{at}": (bias * UNIT / scales).round().astype(np.int32),
        }
        constants |= own
        *weighing, added = own
        if is_last and gives_scores:
            below = node("QGemm", node("Squeeze", below, "axes"), "one", zero, *weighing, added)
        else:
            given, zero = (below, "one", zero), "zero" if is_last else "nought"
            below = node("QLinearConv", *given, *weighing, "one", zero, added, channels_last=1)
    widths = {"inputs": layers[0].in_features}
    if not gives_scores:
        below = node("Squeeze", below, "axes")
    if is_residual:
        widths["states"] = layers[-1].out_features
        node("QLinearAdd", below, "one", "zero", "states", "one", "zero", "one", "zero")
    nodes[-1].output[0] = "outputs"
    used = {name for own in nodes for name in own.input}
    kind = TensorProto.FLOAT if gives_scores else TensorProto.UINT8
    graph = helper.make_graph(
        nodes,
        "layers",
        [helper.make_tensor_value_info(name, TensorProto.UINT8, ["rows", widths[name]]) for name in widths],
        [helper.make_tensor_value_info("outputs", kind, ["rows", layers[-1].out_features])],
        [numpy_helper.from_array(np.array(own), name) for name, own in constants.items() if name in used],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return np.frombuffer(
        helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString(), np.uint8
    )
