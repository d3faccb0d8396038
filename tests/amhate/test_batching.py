import asyncio

import pytest

from amhate import Verdict
from amhate.batching import Batcher


class Echo:
    """Gives each text back as its verdict's language."""

    def __init__(self):
        self.batches = []

    def classify(self, texts):
        self.batches.append(list(texts))
        if "poison" in texts:
            raise ValueError("poison")
        return [Verdict.unjudged(text) for text in texts]


@pytest.fixture
def batcher():
    batcher = Batcher(Echo())
    yield batcher
    batcher.close()


async def test_waiting_requests_share_a_batch_and_keep_their_order(batcher):
    answers = await asyncio.gather(
        batcher.classify(["a", "b"]), batcher.classify([]), batcher.classify(["c"])
    )
    assert [[verdict.language for verdict in answer] for answer in answers] == [["a", "b"], [], ["c"]]
    assert batcher.classifier.batches == [["a", "b", "c"]]
    assert batcher.waiting == 0


async def test_a_text_that_breaks_the_classifier_fails_only_its_own_request(batcher):
    broken, fine = await asyncio.gather(
        batcher.classify(["poison"]), batcher.classify(["a"]), return_exceptions=True
    )
    assert isinstance(broken, ValueError)
    assert fine[0].language == "a"
