"""LSTM and GRU networks, one-way or both, on an embedding layer that is learnt with them."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import torch
from onnx import TensorProto
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from amhate.backends.batches import Tokens
from amhate.backends.network import Network
from amhate.training.export import Graph
from amhate.workbench.neural import MAX_TOKENS, fit_network
from amhate.workbench.task import Fitted, Task

_PIECES, _EMBEDDING, _HIDDEN = 8_000, 128, 64
_DROPOUT = 0.4
# Where each of ONNX's gates stands among torch's.
_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2]}


class Recurrent(torch.nn.Module):
    """Stands where a transformer does in the product's network, which takes the mean of its states."""

    def __init__(self, pieces: int, cell: str, both_ways: bool) -> None:
        super().__init__()
        self.words = torch.nn.Embedding(pieces, _EMBEDDING)
        torch.nn.init.normal_(self.words.weight, std=0.1)
        self.cell = getattr(torch.nn, cell)(_EMBEDDING, _HIDDEN, batch_first=True, bidirectional=both_ways)
        self.dropout = torch.nn.Dropout(_DROPOUT)
        self.config = SimpleNamespace(hidden_size=_HIDDEN * (1 + both_ways))

    def get_input_embeddings(self) -> torch.nn.Embedding:
        return self.words

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> SimpleNamespace:
        words = self.dropout(self.words(input_ids))
        # Not every processor has these cells in bf16, and they are too small to gain by it.
        with torch.autocast(words.device.type, enabled=False):
            # Packing keeps padding from the backward pass, but is slow, and most batches have none.
            if self.cell.bidirectional and not attention_mask.all():
                packed = pack_padded_sequence(words, attention_mask.sum(1).cpu(), True, enforce_sorted=False)
                states = pad_packed_sequence(self.cell(packed)[0], batch_first=True)[0]
            else:
                states = self.cell(words)[0]
        return SimpleNamespace(last_hidden_state=self.dropout(states))


def fit_recurrent(task: Task) -> Fitted:
    arch = task.settings.arch
    tokenizer = _learn_pieces([passage.text for passage in task.passages])
    torch.manual_seed(task.settings.seed)
    body = Recurrent(tokenizer.get_vocab_size(), arch.removeprefix("bi").upper(), arch.startswith("bi"))
    network = Network(cast(Any, body), task.targets.shape[1])
    return fit_network(task, network, tokenizer, export_recurrent, epochs=10, rate=1e-3)


def export_recurrent(network: Network, _samples: Tokens, path: Path) -> None:
    cell, graph = cast(Recurrent, network.body).cell, Graph(network)
    ways, gates = ["", "_reverse"][: 1 + cell.bidirectional], _GATES[cell.mode]

    def stacked(name: str) -> np.ndarray:
        values = np.stack([getattr(cell, f"{name}_l0{way}").detach().numpy() for way in ways])
        return values.reshape(len(ways), len(gates), -1)[:, gates].reshape(values.shape)

    states = graph.op(
        cell.mode,
        graph.op("Transpose", graph.lookup("body.words", "ids"), perm=[1, 0, 2]),
        *(graph.tensor(name, stacked(name)) for name in ("weight_ih", "weight_hh")),
        graph.tensor("biases", np.hstack([stacked("bias_ih"), stacked("bias_hh")])),
        graph.op(
            "Cast",
            graph.op("ReduceSum", "mask", graph.tensor("token axis", np.array([1])), keepdims=0),
            to=TensorProto.INT32,
        ),
        hidden_size=cell.hidden_size,
        direction="bidirectional" if cell.bidirectional else "forward",
        **({"linear_before_reset": 1} if cell.mode == "GRU" else {}),
    )
    by_row = graph.op("Transpose", states, perm=[2, 0, 1, 3])
    graph.save(graph.op("Reshape", by_row, graph.tensor("ways joined", np.array([0, 0, -1]))), path)


def _learn_pieces(texts: list[str]) -> Tokenizer:
    """Word pieces, since most forms of an Amharic word are too rare to learn an embedding for."""
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=_PIECES, min_frequency=3, special_tokens=["<s>", "<unk>"], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    # So that a text without letters still has a token.
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer
