"""Fine-tunes any Hugging Face encoder."""

import json
import warnings
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, processors

from amhate.backends.batches import Tokens, padded
from amhate.backends.network import Network
from amhate.errors import AmhateError
from amhate.training.encoder import pretrained
from amhate.training.export import export_encoder
from amhate.training.vocabulary import cut_vocabulary
from amhate.workbench.neural import MAX_TOKENS, fit_network
from amhate.workbench.task import Fitted, Task

_PIECES = 12_000
_XLMR_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
_BERT_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert"}
# The usual rate for a base-sized encoder. A narrower or shallower one takes a higher rate.
_RATE, _WIDTH, _DEPTH = 5e-5, 768, 12


def check_base(base: str) -> None:
    """Refuses a base that isn't there or isn't a text encoder, before any time is spent."""
    try:
        config = transformers.AutoConfig.from_pretrained(base)
    except (OSError, ValueError) as error:
        raise _unusable(base, error) from None
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise AmhateError(
            f"The base {base} is a {config.model_type} model, not a text encoder such as XLM-R."
        )


def fit_transformer(task: Task) -> Fitted:
    settings = task.settings
    # Its report of the layers that were left out on purpose reads like a fault.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer, rows = _tokenizer(settings.base, [passage.text for passage in task.passages])
        network = pretrained(settings.base, settings.layers, rows, task.targets.shape[1], settings.seed)
    except (OSError, ValueError) as error:
        raise _unusable(settings.base, error) from None
    config = network.body.config
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(MAX_TOKENS, config.max_position_embeddings - 2))
    is_bert = config.model_type in _BERT_FAMILY and config.hidden_act == "gelu"
    export = export_encoder if is_bert else _export_traced
    rate = _RATE * (_WIDTH / config.hidden_size) * (_DEPTH / config.num_hidden_layers) ** 0.5
    return fit_network(task, network, tokenizer, export, epochs=3, rate=rate)


def _tokenizer(base: str, texts: list[str]) -> tuple[Tokenizer, list[int] | None]:
    """The base's own, and all its rows; but XLM-R's 250,000 pieces are cut to those that the texts need."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(base).backend_tokenizer
    if tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
        raise ValueError("it has no tokenizer")
    if not tokenizer.encode("").ids:
        # A text without letters needs a token too, as the mean of none is not a number.
        tokenizer.post_processor = processors.TemplateProcessing("start $A", special_tokens=[("start", 0)])
    model = json.loads(tokenizer.to_str())["model"]
    if model["type"] != "Unigram" or [piece for piece, _ in model["vocab"][:4]] != _XLMR_SPECIALS:
        return tokenizer, None
    return cut_vocabulary(
        [(piece, score) for piece, score in model["vocab"]], texts, _PIECES, set("".join(texts))
    )


def _export_traced(network: Network, samples: Tokens, path: Path) -> None:
    """For an encoder that the product's eight-bit export doesn't know: in full precision, for the CPU."""
    longest = max(samples, key=len)
    example = tuple(map(torch.from_numpy, padded([longest, longest[:-1], longest])))
    axes = {0: "rows", 1: "tokens"}
    # The exporter warns of its own internals, which a user can do nothing about.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            example,
            path,
            input_names=["ids", "mask"],
            dynamic_shapes=(axes, axes),
            external_data=False,
            verbose=False,
        )


def _unusable(base: str, error: Exception) -> AmhateError:
    cause = str(error).partition("\n")[0].rstrip(".")
    return AmhateError(f"Can't load the base {base}, as a local folder or from Hugging Face: {cause}.")
