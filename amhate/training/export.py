"""Writes a BERT-family network as an eight-bit ONNX graph.

Stock dynamic quantisation scales a whole batch by its largest activation, so one message shifts another's score.
This graph scales each token by itself. Tensors keep their torch names, so the GPU backend reads the same file.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from amhate.backends.batches import Tokens, in_batches
from amhate.backends.network import Network
from amhate.ngrams import Floats

_CONTRIB = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}
# Seven bits: an x86 processor without VNNI sums two products in sixteen bits, which eight could overflow.
_MOST_WEIGHT = 63


def export_encoder(network: Network, samples: Tokens, path: Path) -> None:
    """`samples` are typical inputs, from which each layer's outsized channels are found."""
    config = network.body.config
    graph = _BertGraph(network, _peaks(network, samples))
    states = graph.embeddings(first_position=getattr(network.body.embeddings, "padding_idx", -1) + 1)
    padding = graph.op("Cast", "mask", to=TensorProto.INT32)
    for layer in range(config.num_hidden_layers):
        states = graph.layer(f"body.encoder.layer.{layer}", states, padding, config.num_attention_heads)
    graph.save(states, path, config=config.to_json_string())


def _peaks(network: Network, samples: Tokens) -> dict[str, Floats]:
    """The largest value that each input channel of each linear layer takes."""
    names = {module: name for name, module in network.named_modules() if isinstance(module, torch.nn.Linear)}
    peaks: dict[str, Floats] = {}

    def note(module: Any, inputs: tuple[torch.Tensor, ...]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0).cpu().numpy()
        peaks[names[module]] = np.maximum(peak, peaks.get(names[module], 1e-2))

    hooks = [module.register_forward_pre_hook(note) for module in names]
    in_batches(network.eval().predict, samples, 1_024)
    for hook in hooks:
        hook.remove()
    return peaks


class Graph:
    """What every exported network has: named tensors, eight-bit embeddings, and the head over its tokens' mean."""

    def __init__(self, network: Network) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}{len(self.nodes)}"
        domain = "com.microsoft" if kind in _CONTRIB else ""
        self.nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, value: Any = None) -> str:
        self.tensors[name] = numpy_helper.from_array(
            np.asarray(self._weights.get(name) if value is None else value), name
        )
        return name

    def quantised(self, name: str, value: Floats, axis: int, most: int = 127) -> tuple[str, str]:
        """Eight-bit values, and one scale for each line along `axis`."""
        scale = np.maximum(np.abs(value).max(axis, keepdims=True), 1e-8) / np.float32(most)
        stored = self.tensor(name, (value / scale).round().astype(np.int8))
        return stored, self.tensor(f"{name}.scale", scale if axis else scale[0])

    def _head(self, states: str) -> str:
        mask, second = (
            self.op("Cast", "mask", to=TensorProto.FLOAT),
            self.tensor("second axis", np.array([1])),
        )
        shares = self.op("Unsqueeze", self.op("Div", mask, self.op("ReduceSum", mask, second)), second)
        mean = self.op("Squeeze", self.op("MatMul", shares, states), second)
        return self.op("Gemm", mean, self.tensor("head.weight"), self.tensor("head.bias"), transB=1)

    def lookup(self, part: str, ids: str) -> str:
        table, scale = self.quantised(f"{part}.weight", self._weights[f"{part}.weight"], axis=1)
        rows = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scale, ids))

    def save(self, states: str, path: Path, **notes: str) -> None:
        """Ends the graph with the head over `states`, and writes it."""
        output = helper.make_tensor_value_info(self._head(states), TensorProto.FLOAT, ["rows", "outputs"])
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "tokens"])
            for name in ("ids", "mask")
        ]
        model = helper.make_model(
            helper.make_graph(self.nodes, "encoder", inputs, [output], list(self.tensors.values())),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=9,
        )
        helper.set_model_props(model, notes)
        onnx.save(model, path)


class _BertGraph(Graph):
    def __init__(self, network: Network, peaks: dict[str, Floats]) -> None:
        super().__init__(network)
        self._peaks = peaks
        self._epsilon = network.body.config.layer_norm_eps

    def embeddings(self, first_position: int) -> str:
        part = "body.embeddings"
        tokens = self.op("Squeeze", self.op("Shape", "ids", start=1))
        first = self.tensor("first position", np.int64(first_position))
        positions = self.op("Range", first, self.op("Add", tokens, first), self.tensor("step", np.int64(1)))
        words, places = (
            self.lookup(f"{part}.word_embeddings", "ids"),
            self.lookup(f"{part}.position_embeddings", positions),
        )
        segment = self.op(
            "Gather", self.tensor(f"{part}.token_type_embeddings.weight"), self.tensor("zero", np.int64(0))
        )
        return self._norm(part, self.op("Add", words, self.op("Add", places, segment)))

    def layer(self, part: str, states: str, padding: str, heads: int) -> str:
        names = [f"{part}.attention.self.{each}" for each in ("query", "key", "value")]
        biases = self.op("Concat", *(self.tensor(f"{name}.bias") for name in names), axis=0)
        attended = self.op(
            "MultiHeadAttention", *self._products(states, *names), biases, padding, num_heads=heads
        )
        states = self._residual(f"{part}.attention.output", attended, states)
        wide = f"{part}.intermediate.dense"
        hidden = self.op("BiasGelu", *self._products(states, wide), self.tensor(f"{wide}.bias"))
        return self._residual(f"{part}.output", hidden, states)

    def _norm(self, part: str, states: str) -> str:
        terms = self.tensor(f"{part}.LayerNorm.weight"), self.tensor(f"{part}.LayerNorm.bias")
        return self.op("LayerNormalization", states, *terms, epsilon=self._epsilon)

    def _residual(self, part: str, inner: str, states: str) -> str:
        dense = self.op("Add", *self._products(inner, f"{part}.dense"), self.tensor(f"{part}.dense.bias"))
        return self._norm(part, self.op("Add", dense, states))

    def _products(self, states: str, *layers: str) -> list[str]:
        """`states` times each layer's weights, in eight bits."""
        # A few channels are a hundred times the rest. Moving part of that into the weights saves the others' precision.
        smooth = self._peaks[layers[0]] ** np.float32(-0.65)
        even = self.op("Mul", states, self.tensor(f"{layers[0]}.weight.smooth", smooth))
        peak = self.op("ReduceMax", self.op("Abs", even), axes=[-1])
        step, middle = self.tensor("byte step", np.float32(1 / 127)), self.tensor("byte zero", np.uint8(128))
        small = self.op("QuantizeLinear", self.op("Div", even, peak), step, middle)
        products = []
        for layer in layers:
            weights, scale = self.quantised(
                f"{layer}.weight", (self._weights[f"{layer}.weight"] / smooth).T, axis=0, most=_MOST_WEIGHT
            )
            products.append(
                self.op("Mul", self.op("MatMulIntegerToFloat", small, weights, step, scale, middle), peak)
            )
        return products
