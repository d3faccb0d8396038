"""What the classifier is measured against: XLM-R base as bots usually run it, and tuned for the CPU.

Their classification heads are untrained, which makes no difference to their speed.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from amhate.backends.batches import Ids, in_batches
from amhate.backends.network import Network
from amhate.ngrams import Floats
from amhate.verdict import LABELS

BASE = "FacebookAI/xlm-roberta-base"
CACHE = Path.home() / ".cache" / "amhate"
WARM_UP = 8
_PIPELINE_BATCH = 16
_PEER_BATCH_TOKENS = 512

System = Callable[[Sequence[str]], object]


def rate(system: System, texts: Sequence[str]) -> float:
    """Texts a second, text in to scores out. The first few only warm it up."""
    system(texts[:WARM_UP])
    start = time.perf_counter()
    system(texts[WARM_UP:])
    return (len(texts) - WARM_UP) / (time.perf_counter() - start)


def baseline(base: str = BASE) -> System:
    """The transformers pipeline, batched and sorted by length."""
    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline("text-classification", base, device="cpu")
    return lambda texts: pipeline(sorted(texts, key=len), batch_size=_PIPELINE_BATCH, truncation=True)


def tuned_peer(base: str = BASE) -> System:
    """The same encoder in ONNX Runtime, int8, batched by length. It is exported once, into CACHE."""
    path = CACHE / f"{Path(base).name}-int8.onnx"
    if not path.exists():
        _export(base, path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def run(ids: Ids, mask: Ids) -> Floats:
        logits: Floats = session.run(None, {"ids": ids, "mask": mask})[0]
        return logits

    return lambda texts: in_batches(
        run, tokenizer(list(texts), truncation=True).input_ids, _PEER_BATCH_TOKENS
    )


def _export(base: str, path: Path) -> None:
    body = transformers.AutoModel.from_pretrained(base, add_pooling_layer=False, attn_implementation="eager")
    # With some padding, or the trace would leave the mask out.
    example = torch.full((2, 8), 5), torch.ones(2, 8, dtype=torch.int64).tril(6)
    CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=CACHE) as folder:
        whole, small = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            Network(body, len(LABELS)).eval(),
            example,
            whole,
            input_names=["ids", "mask"],
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")},
            dynamo=False,
        )
        quantize_dynamic(whole, small, weight_type=QuantType.QInt8)
        small.replace(path)
