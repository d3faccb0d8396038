import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from amhate import AmhateError, Classifier, backends, folder
from amhate.backends.batches import in_batches
from amhate.backends.network import Network
from amhate.backends.onnx import OnnxBackend
from amhate.backends.torch import TorchBackend
from amhate.training import encoder, recipe
from amhate.workbench import neural
from amhate.workbench.recurrent import Recurrent, export_recurrent
from amhate.workbench.settings import ARCHITECTURES
from amhate.workbench.trained import Trained

TIGRINYA = "ኣብ ትግራይ ዝርከብ ህዝቢ ሎሚ ጽቡቕ ኩነታት ኣለዎ እዩ"


def accuracy(model, rows):
    texts, labels = zip(*rows, strict=True)
    return np.mean([each.label for each in Trained.load(model).predict(texts)] == np.array(labels))


def files(model):
    return {path.name: path.read_bytes() for path in model.iterdir() if path.name != "training.json"}


def test_every_architecture_learns_and_is_served(amhate, write, rows, base, tmp_path):
    out = tmp_path / "models"
    arguments = ("compare", write(rows()), "--out", out, "--base", base())
    table = amhate(*arguments).stdout
    fresh = rows(each=15, seed=1)
    for arch in ARCHITECTURES:
        assert table.count(f"| {arch} ") == 2
        assert accuracy(out / arch, fresh) > 0.9, arch
        classifier = Classifier.load(out / arch)
        verdicts = classifier.classify([text for text, _ in fresh] + [TIGRINYA, "ዛሬ ዝናብ ነው። " * 300])
        assert max(each.scores["religious_hate"] + each.scores["offensive"] for each in verdicts) < 1e-6
        assert [each.judged for each in verdicts[-2:]] == [False, True]
        flag = classifier.operating_points.levels["balanced"].flag
        right = [
            (each.hate >= flag) == label.endswith("_hate")
            for each, (_, label) in zip(verdicts, fresh, strict=False)
        ]
        assert np.mean(right) > 0.9, arch
        assert classifier.operating_points.at(flag).false_alarms == 0
    with Image.open(out / "compare.png") as chart:
        assert chart.width > 1_000
    assert amhate(*arguments).stderr.count("already holds this model") == len(ARCHITECTURES)


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_other_bases_learn_and_run_on_any_length(amhate, write, rows, base, tmp_path, kind):
    amhate(
        "train",
        "--arch",
        "roberta",
        "--base",
        base(kind),
        "--layers",
        1,
        write(rows("ko")),
        "--out",
        tmp_path / "m",
    )
    assert accuracy(tmp_path / "m", rows("ko", seed=1)) > 0.9
    assert Trained.load(tmp_path / "m").predict(["김치 만두 " * 500, ""])[0].label == "음식"


def test_the_gpu_backend_reads_a_trained_transformer_and_leaves_the_rest_to_the_cpu(
    amhate, write, rows, base, tmp_path, monkeypatch
):
    amhate(
        "compare", write(rows()), "--out", tmp_path, "--arch", "gru,roberta", "--base", base(), "--epochs", 1
    )
    tokens, path = [[0, 5, 6, 2], [0, 7, 2]], tmp_path / "roberta" / folder.ENCODER
    assert np.allclose(TorchBackend(path, "cpu")(tokens), OnnxBackend(path)(tokens), atol=0.05)
    monkeypatch.setattr(backends, "_has_cuda", lambda: True)
    assert Classifier.load(tmp_path / "gru").classify(["ዛሬ ዝናብ ነው"])[0].judged


@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize("cell", ["LSTM", "GRU"])
def test_a_recurrent_export_agrees_and_ignores_padding(tmp_path, cell, both_ways):
    torch.manual_seed(0)
    network = Network(Recurrent(20, cell, both_ways), 3).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    tokens = [[0, 3, 9, 4, 17, 5, 6], [0], [0, 8, 2]]
    export_recurrent(network, tokens, tmp_path / "e.onnx")
    alone = in_batches(network.predict, tokens, 1)
    assert np.allclose(in_batches(network.predict, tokens, 100), alone, atol=1e-5)
    assert np.allclose(OnnxBackend(tmp_path / "e.onnx")(tokens), alone, atol=0.02)


def test_own_labels_predict_and_evaluate_but_do_not_moderate(amhate, write, rows, tmp_path):
    model = tmp_path / "model"
    assert "amhate predict" in amhate("train", "--arch", "tfidf", write(rows("ko")), "--out", model).stdout
    lines = amhate("predict", model, "오늘 김치 국수", "내일 장마 구름", "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["음식", "날씨"]
    assert "1.000 (" in amhate("eval", write(rows("ko", seed=1)), "--model", model).stdout
    with pytest.raises(AmhateError, match=r"has its own labels .* `amhate predict`"):
        Classifier.load(model)


def test_our_labels_in_another_language_are_served_without_the_train_extra(amhate, write, rows, tmp_path):
    model = tmp_path / "model"
    renames = ("--rename", "음식=racist_hate", "--rename", "날씨=neutral")
    amhate("train", "--arch", "lstm", write(rows("ko")), "--out", model, *renames)
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'sklearn', 'scipy', 'transformers', 'onnx']))"
    )

    def run(*arguments):
        command = [
            sys.executable,
            "-c",
            f"{script}; from amhate.cli import main; main()",
            *map(str, arguments),
        ]
        return subprocess.run(command, capture_output=True, text=True)

    lines = run(
        "check", "--json", "--model", model, "오늘 우리 김치 국수", "내일 아주 장마 구름", "🙂"
    ).stdout.splitlines()
    assert [(each["label"], each["judged"]) for each in map(json.loads, lines)] == [
        ("racist_hate", True),
        ("neutral", True),
        ("neutral", False),
    ]
    refused = run("train", "--arch", "tfidf", "data.csv", "--out", model)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "`train` extra" in refused.stderr


def test_a_broken_run_resumes_to_the_same_model_and_spares_the_old_one(
    amhate, write, rows, tmp_path, monkeypatch
):
    data, whole, broken = write(rows(each=20)), tmp_path / "whole", tmp_path / "broken"
    arguments = ("train", "--arch", "gru", "--epochs", 3, data, "--out")
    amhate(*arguments, whole)
    amhate("train", "--arch", "tfidf", data, "--out", broken)

    def interrupted(*given, **named):
        for step in encoder.training(*given, **named):
            if step.epoch == 1 and not step.opens_epoch:
                raise InterruptedError
            yield step

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(neural, "training", interrupted)
        patch.setattr(encoder, "_CHECKPOINT_SECONDS", 0)
        amhate(*arguments, broken)
    assert Classifier.load(broken).cascade.ngrams
    log = amhate(*arguments, broken).stderr
    assert "resuming" in log and "epoch 1 " not in log
    assert files(broken) == files(whole)


def test_training_stops_early_and_keeps_the_best_epoch(amhate, write, rows, tmp_path, monkeypatch):
    losses, seen = iter([3, 1, 2, 2, 0]), []

    def dev_loss(task, stage):
        seen.append(stage(task.dev))
        return next(losses)

    monkeypatch.setattr(neural.Task, "dev_loss", dev_loss)
    log = amhate("train", "--arch", "lstm", write(rows(each=10)), "--out", tmp_path / "model").stderr
    assert "epoch 4 " in log and "epoch 5 " not in log
    assert [np.array_equal(logits, seen[-1]) for logits in seen[:-1]] == [False, True, False, False]


def test_unlabelled_texts_teach_words_that_no_labelled_row_has(amhate, write, rows, tmp_path):
    labelled = rows("ko", each=15)
    new = {"음식": "떡볶", "날씨": "폭설"}
    held = [(f"{text} {new[label]}", label, "dev") for text, label in rows("ko", each=3, seed=2)]
    held += [(word, label, "dev") for label, word in new.items()]
    data = write([(*row, "") for row in labelled] + held, header=("text", "label", "split"))
    pool = write([(f"{text} {new[label]}",) for text, label in rows("ko", seed=1)], "pool.csv", ["text"])
    sure = []
    for more in ((), ("--unlabelled", pool)):
        amhate("train", "--arch", "tfidf", data, "--out", tmp_path / "model", *more)
        found = Trained.load(tmp_path / "model").predict(list(new.values()))
        sure.append(min(each.scores[label] for each, label in zip(found, new, strict=True)))
    assert sure[0] < 0.6 and sure[1] > 0.8


def test_faults_are_named_before_anything_is_written(amhate, write, rows, base, tmp_path):
    data, out, local = write(rows()), tmp_path / "out", base()
    (tmp_path / "empty").mkdir()
    for arguments, message in (
        (("train", data, "--out", out), "add --arch"),
        (("train", tmp_path, "--out", out, "--epochs", 2), "--epochs goes with --arch"),
        (("train", data, "--out", out, "--arch", "lstm", "--layers", 2), "for --arch roberta"),
        (("train", data, "--out", out, "--arch", "tfidf", "--rename", "hate"), "OLD=NEW"),
        (("train", data, "--out", local, "--arch", "lstm"), "tokenizer.json would be overwritten"),
        (("compare", data, "--out", out, "--base", tmp_path / "empty"), "Can't load the base"),
        (("compare", data, "--out", out, "--arch", "cnn"), "no architecture 'cnn'"),
    ):
        with pytest.raises(AmhateError, match=message):
            amhate(*arguments)
    assert not out.exists()


def test_without_an_architecture_it_follows_the_bundled_recipe(amhate, tmp_path, monkeypatch, caplog):
    # So that the level which the command sets is put back.
    caplog.set_level("INFO", "amhate")
    calls = []
    monkeypatch.setattr(recipe, "build", lambda *paths: calls.append(paths))
    amhate("train", tmp_path, "--out", tmp_path / "model")
    assert calls == [(tmp_path, tmp_path / "model", tmp_path / "model.work")]
