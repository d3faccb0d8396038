"""The transformer in ONNX Runtime, on the CPU."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime

from amhate.backends.batches import Ids, Tokens, in_batches
from amhate.ngrams import Floats

# Small enough for a batch's activations to stay in the processor's cache.
_BATCH_TOKENS = 256


class OnnxBackend:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # A batch to each core: threads that share one batch spend much of their time waiting for each other.
        options.intra_op_num_threads = 1
        self._pool = ThreadPoolExecutor(os.cpu_count(), "encoder")
        # The fused kernel is several times slower than the two that it replaces.
        self._session = onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def __call__(self, tokens: Tokens) -> Floats:
        return in_batches(self._run, tokens, _BATCH_TOKENS, self._pool)

    def _run(self, ids: Ids, mask: Ids) -> Floats:
        logits: Floats = self._session.run(None, {"ids": ids, "mask": mask})[0]
        return logits
