"""Logistic regression on TF-IDF character n-grams, which needs no word list for any language."""

import math

from amhate import folder
from amhate.heads import ngram_input
from amhate.training.linear import fit_ngrams
from amhate.workbench.task import Fitted, Task
from amhate.workbench.trained import ngram_stage

_MOST_EPOCHS = 32
_RATE = 0.25


def fit_tfidf(task: Task) -> Fitted:
    """Doubles the number of epochs for as long as the dev rows gain by it."""
    views, salts = ngram_input(task.passages)
    bits = min(20, max(14, sum(len(passage.text) for passage in task.passages).bit_length()))
    most, lowest = task.settings.epochs or _MOST_EPOCHS, math.inf
    for epochs in sorted({min(most, 2**power) for power in range(1, most.bit_length() + 1)}):
        ngrams = fit_ngrams(
            views,
            salts,
            task.targets,
            task.scheme.heads,
            bits=bits,
            epochs=epochs,
            rate=task.settings.rate or _RATE,
            contrast=True,
        )
        loss = task.dev_loss(ngram_stage(ngrams))
        if loss >= lowest:
            break
        best, lowest = ngrams, loss
    return Fitted(ngram_stage(best), lambda model: best.save(model / folder.NGRAMS))
