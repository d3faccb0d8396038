import numpy as np
import pytest
import torch

from amhate import AmhateError, Classifier, folder
from amhate.backends import with_tokenizer
from amhate.backends.batches import by_length
from amhate.backends.torch import TorchBackend
from amhate.cascade import Cascade
from amhate.training.templates import FOLDER

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
TEXTS = [line.split("\t")[1] for line in (FOLDER / "political.tsv").read_text("utf-8").splitlines()[1::8]]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_torch_gives_the_verdicts_that_onnx_gives(device):
    onnx = Classifier.load(device="cpu")
    encoder = with_tokenizer(folder.BUNDLED, TorchBackend(folder.BUNDLED / folder.ENCODER, device))
    cascade = Cascade(onnx.cascade.ngrams, encoder, onnx.cascade.calibration)
    first, second = (
        np.array([list(verdict.scores.values()) for verdict in classifier.classify(TEXTS)])
        for classifier in (onnx, Classifier(onnx.reader, cascade, onnx.operating_points))
    )
    assert 0 < np.abs(first - second).max() < 0.02


def test_torch_takes_smaller_batches_after_running_out_of_memory():
    backend = TorchBackend(folder.BUNDLED / folder.ENCODER, "cpu")
    tokens = [[0, 5 + row, 9, 2] * 4 for row in range(40)]
    roomy = backend(tokens)

    def cramped(module, inputs):
        if inputs[0].numel() > 300:
            raise torch.OutOfMemoryError

    backend.network.register_forward_pre_hook(cramped)
    assert backend(tokens) == pytest.approx(roomy, abs=1e-4)
    assert backend.budget == 256


def test_cuda_is_used_or_refused_in_one_line():
    if torch.cuda.is_available():
        assert Classifier.load(device="cuda").classify(["ሰላም ለሁላችሁ"])[0].hate < 0.5
    else:
        with pytest.raises(AmhateError, match="No CUDA device"):
            Classifier.load(device="cuda")


def test_an_unknown_device_is_named():
    with pytest.raises(AmhateError, match="'tpu'"):
        Classifier.load(device="tpu")


def test_batches_keep_to_the_budget():
    assert list(by_length([[1] * size for size in (9, 2, 3, 20, 2)], 10)) == [[1, 4, 2], [0], [3]]
