"""The transformer in ONNX Runtime, on the CPU."""

from pathlib import Path

import onnxruntime

from amhate.backends.batches import Ids, Tokens, in_batches
from amhate.ngrams import Floats

# Small enough for a batch's activations to stay in the processor's cache.
_BATCH_TOKENS = 256


class OnnxBackend:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Spinning threads take a core from the event loop, and triple the cost of a batch on a busy machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The fused kernel is several times slower than the two that it replaces.
        self._session = onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def __call__(self, tokens: Tokens) -> Floats:
        return in_batches(self._run, tokens, _BATCH_TOKENS)

    def _run(self, ids: Ids, mask: Ids) -> Floats:
        logits: Floats = self._session.run(None, {"ids": ids, "mask": mask})[0]
        return logits
