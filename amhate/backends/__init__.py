"""Where the transformer runs: ONNX Runtime on the CPU, torch on a GPU, or another machine."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from amhate import folder
from amhate.backends.batches import Tokens
from amhate.cascade import Encoder
from amhate.errors import AmhateError
from amhate.ngrams import Floats

Backend = Callable[[Tokens], Floats]
DEVICES = ("auto", "cpu", "cuda")


def load_encoder(model: Path, device: str) -> Encoder:
    """The model's tokenizer and transformer, on a GPU if one is asked for or found."""
    if device not in DEVICES:
        raise AmhateError(f"Unknown device {device!r}: choose from {', '.join(DEVICES)}.")
    if device != "cpu" and _has_cuda():
        from amhate.backends.torch import TorchBackend

        try:
            return with_tokenizer(model, TorchBackend(model / folder.ENCODER, "cuda"))
        except AmhateError:
            # Some of the workbench's architectures run on the CPU only.
            if device == "cuda":
                raise
    if device == "cuda":
        raise AmhateError(
            "No CUDA device can be used: it takes an NVIDIA GPU, its driver and the `gpu` extra."
        )
    from amhate.backends.onnx import OnnxBackend

    return with_tokenizer(model, OnnxBackend(model / folder.ENCODER))


def with_tokenizer(model: Path, backend: Backend) -> Encoder:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model / folder.TOKENIZER))

    def encode(texts: Sequence[str]) -> Floats:
        return backend([tokenizer.encode(text).ids for text in texts])

    # A broken install must fail at the start. Later it would pass for an outage, and be waited out for ever.
    encode(["a"])
    return encode


def _has_cuda() -> bool:
    # Importing torch takes seconds, so look for the driver first.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        return False
    import torch

    return torch.cuda.is_available()
