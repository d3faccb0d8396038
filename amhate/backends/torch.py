"""The transformer in torch, for a GPU, from the same file that ONNX Runtime reads."""

import json
import re
from pathlib import Path

import onnx
import torch
from transformers import AutoConfig, AutoModel

from amhate.backends.batches import Tokens, in_batches
from amhate.backends.network import Network
from amhate.errors import AmhateError
from amhate.heads import OUTPUTS
from amhate.ngrams import Floats

_BATCH_TOKENS = 32_768
_FEWEST_TOKENS = 128


class TorchBackend:
    def __init__(self, path: Path, device: str) -> None:
        self.network = _restore(path).to(device, torch.float16 if device == "cuda" else torch.float32).eval()
        self.budget = _BATCH_TOKENS
        # The first call picks kernels and reserves memory; no message should wait for that.
        self([[0] * 16] * 4)

    def __call__(self, tokens: Tokens) -> Floats:
        while True:
            try:
                return in_batches(self.network.predict, tokens, self.budget)
            except torch.OutOfMemoryError:
                if self.budget <= _FEWEST_TOKENS:
                    raise
                self.budget //= 2
            torch.cuda.empty_cache()


def _restore(path: Path) -> Network:
    """Rebuilds the network from the tensors that `amhate.training.export` names after its parameters."""
    model = onnx.load(path)
    config = next((entry.value for entry in model.metadata_props if entry.key == "config"), None)
    if config is None:
        raise AmhateError(f'{path} runs on the CPU only: set the device to "cpu".')
    network = Network(
        AutoModel.from_config(AutoConfig.for_model(**json.loads(config)), add_pooling_layer=False), OUTPUTS
    )
    stored = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in model.graph.initializer
    }

    def parameter(name: str) -> torch.Tensor:
        # Keys and values read the same input as queries, and share its smoothing.
        smooth = re.sub(r"\.(key|value)\.", ".query.", f"{name}.smooth")
        if smooth in stored:
            return (stored[name] * stored[f"{name}.scale"]).T * stored[smooth]
        return stored[name] * stored.get(f"{name}.scale", 1)

    network.load_state_dict({name: parameter(name) for name in network.state_dict()})
    return network
