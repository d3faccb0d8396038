from random import Random

import numpy as np
import pytest
import torch
from transformers import XLMRobertaConfig, XLMRobertaModel

from amhate.backends.batches import in_batches
from amhate.backends.network import Network
from amhate.backends.onnx import OnnxBackend
from amhate.heads import OUTPUTS, chances
from amhate.ngrams import View, features
from amhate.training import encoder
from amhate.training.calibrate import fit_blend, operating_points, share_reaching
from amhate.training.export import export_encoder
from amhate.training.linear import fit_ngrams
from amhate.training.prune import narrow


def tiny():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = XLMRobertaConfig(vocab_size=20, hidden_dropout_prob=0, attention_probs_dropout_prob=0, **sizes)
    return Network(XLMRobertaModel(config, add_pooling_layer=False), OUTPUTS)


def lesson(epoch):
    """A row is hate if it holds token 5."""
    random = Random(epoch)
    tokens = [[0, *random.choices(range(4, 14), k=random.randint(3, 9)), 2] for _ in range(1_000)]
    return encoder.Lesson(tokens, np.eye(OUTPUTS, dtype=np.float32)[[0 if 5 in row else 2 for row in tokens]])


def test_an_encoder_learns_and_its_export_agrees(tmp_path):
    network = tiny()
    encoder.fit_encoder(network, lesson, 6, 3e-3, tmp_path / "checkpoint")
    tokens, targets = lesson(99)
    export_encoder(network, tokens[:100], tmp_path / "encoder.onnx")
    served = chances(OnnxBackend(tmp_path / "encoder.onnx")(tokens))
    assert np.mean(served[:, :3].argmax(1) == targets.argmax(1)) > 0.95
    assert served == pytest.approx(chances(in_batches(network.predict, tokens, 512)), abs=0.05)


def test_after_pruning_the_units_left_stand_in_for_the_rest():
    pruned, cut, tokens = tiny().eval(), tiny().eval(), lesson(0).tokens
    before = in_batches(pruned.predict, tokens, 512)
    narrow(pruned, tokens, 48)
    outer = pruned.body.encoder.layer[0].output.dense
    assert outer.weight.shape == (32, pruned.body.config.intermediate_size) == (32, 48)
    cut.body.encoder.layer[0].output.dense.weight.data[:, 48:] = 0
    errors = [np.abs(in_batches(each.predict, tokens, 512) - before).mean() for each in (pruned, cut)]
    assert errors[0] < errors[1] / 5


def test_interrupted_training_ends_where_unbroken_training_does(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "_CHECKPOINT_SECONDS", 0)
    whole, broken, resumed = tiny(), tiny(), tiny()
    encoder.fit_encoder(whole, lesson, 1, 3e-3, tmp_path / "whole")
    steps_left = [None] * 4
    broken.register_forward_pre_hook(lambda *_: steps_left.pop())
    with pytest.raises(IndexError):
        encoder.fit_encoder(broken, lesson, 1, 3e-3, tmp_path / "broken")
    assert (tmp_path / "broken").exists()
    encoder.fit_encoder(resumed, lesson, 1, 3e-3, tmp_path / "broken")
    assert torch.allclose(resumed.head.weight, whole.head.weight, atol=1e-5)


def test_a_text_has_its_own_features_whatever_surrounds_it():
    texts = ["ab", "", "ሰላም ነው", "ab"] * 100
    buckets, starts = features([View(texts, range(1, 4))], [0, 0, 0, 1] * 100, 20)
    rows = np.split(buckets, starts[1:])
    assert rows[302].tolist() == features([View(texts[2:3], range(1, 4))], [0], 20).buckets.tolist()
    # " ab " has three distinct letters, three pairs and two triples; the salt makes nine.
    assert len(rows[0]) == 9
    assert not set(rows[0]) & set(rows[3])


def test_ngrams_learn_and_ignore_rows_without_a_label():
    texts = ["red apple", "green pear", "red pear"] * 200
    targets = np.array([(1, 0), (0, 1), (0, 0)] * 200, np.float32)
    model = fit_ngrams([View(texts, range(2, 5))], [0] * 600, targets, [slice(None)], bits=12)
    assert model.logits([View(["apples", "greens"], range(2, 5))], [0, 0]).argmax(1).tolist() == [0, 1]


def test_a_blend_undoes_overconfidence():
    logits = np.random.default_rng(0).normal(size=(2_000, OUTPUTS)).astype(np.float32)
    assert fit_blend(chances(logits), 3 * logits).ngrams == pytest.approx([1 / 3] * OUTPUTS, abs=0.01)


def test_false_alarm_limits_win_over_recall():
    hateful, everyday = np.linspace(0, 1, 1_000).tolist(), np.linspace(0, 0.6, 10_000).tolist()
    levels = operating_points(hateful, everyday).levels
    assert share_reaching(everyday, levels["balanced"].flag) <= 0.005
    assert levels["balanced"].flag < levels["balanced"].delete < levels["balanced"].escalate < 1
    assert all(strict <= mild for strict, mild in zip(levels["strict"], levels["balanced"], strict=True))
