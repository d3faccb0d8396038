import numpy as np

from amhate.workbench.selftraining import self_train

CHANCES = np.array([[0.9, 0.1], [0.99, 0.01], [0.4, 0.6], [0.8, 0.2], [0.5, 0.5], [0.7, 0.3]])


def test_each_round_takes_the_surest_rows_within_each_class_quota():
    rounds = self_train(lambda guesses: guesses, lambda _: CHANCES, np.array([1, 1]), 2)
    assert [(each.rows.tolist(), each.classes.tolist(), added) for each, added in rounds] == [
        ([], [], 0),
        ([1, 2], [0, 1], 2),
        ([1, 0, 2], [0, 0, 1], 3),
    ]


def test_it_ends_when_the_model_is_sure_of_nothing():
    assert len(list(self_train(lambda _: None, lambda _: CHANCES[4:5], np.array([1, 1]), 5))) == 1
