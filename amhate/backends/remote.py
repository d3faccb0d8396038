"""A classifier on another machine, reached through `amhate serve`."""

import json
from collections.abc import Callable, Sequence
from itertools import islice
from time import monotonic, sleep
from typing import Any, TypeVar

import httpx

from amhate.batching import BATCH_CHARACTERS
from amhate.errors import AmhateError
from amhate.operating import OperatingPoints
from amhate.service.protocol import CLASSIFIER_FAILED, KEY_VARIABLE, MAX_CHARACTERS, check_key, runs
from amhate.verdict import LABELS, Verdict

T = TypeVar("T")

_TIMEOUT = httpx.Timeout(30, connect=3)
# More than any stretch that the classifier reads at once, so that each is whole in some piece.
_OVERLAP = 2000
_PAUSE_SECONDS = 1


class UnavailableError(AmhateError, ConnectionError):
    """The service is down or full. The same call may work later."""


class Remote:
    """A judge that asks the service at `url`. It waits up to `patience` seconds for one that is full."""

    def __init__(self, url: str, key: str | None = None, *, patience: float = 0) -> None:
        check_key(key)
        address = _parse(url)
        self._name = f"The classifier at {address.copy_with(userinfo=b'')}"
        self._patience = patience
        self._client = httpx.Client(
            base_url=address,
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=_TIMEOUT,
            # A transport of its own keeps members' text away from any proxy that the environment names.
            transport=httpx.HTTPTransport(),
        )
        self._model: tuple[str, OperatingPoints] | None = None

    @property
    def operating_points(self) -> OperatingPoints:
        """Those of the model that answered last. Makes a call only if none has yet."""
        return (self._model or self._read_model())[1]

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        """One verdict per text, in order, however many and however long they are."""
        if isinstance(texts, str):
            raise TypeError("classify takes a list of texts, not one text")
        pieces = list(map(_pieces, texts))
        verdicts = iter(self._classify([piece for parts in pieces for piece in parts]))
        return [max(islice(verdicts, len(parts)), key=_badness) for parts in pieces]

    def explain(self, text: str) -> list[str]:
        """The words that weighed most, strongest first."""
        if len(pieces := _pieces(text)) > 1:
            text, _ = max(
                zip(pieces, self._classify(pieces), strict=True), key=lambda pair: _badness(pair[1])
            )
        return self._call("v1/explain", {"text": text}, lambda answer: list(answer["words"]))

    def close(self) -> None:
        self._client.close()

    def _classify(self, texts: list[str]) -> list[Verdict]:
        verdicts = []
        for run in runs(texts, BATCH_CHARACTERS):
            model, found = self._call("v1/classify", {"texts": run}, _verdicts)
            if not self._model or self._model[0] != model:
                self._read_model()
            verdicts += found
        return verdicts

    def _read_model(self) -> tuple[str, OperatingPoints]:
        self._model = self._call("v1/model", None, lambda got: (got["model"], OperatingPoints.from_json(got)))
        return self._model

    def _call(self, path: str, body: object, read: Callable[[Any], T]) -> T:
        response = self._send(path, body)
        status = response.status_code
        if status == 500 and CLASSIFIER_FAILED in response.text:
            raise RuntimeError(f"{self._name} failed on these texts. See its log.")
        if status in (408, 429) or status >= 500:
            raise UnavailableError(f"{self._name} is busy or not ready (HTTP {status}).")
        if status in (401, 403):
            raise AmhateError(f"{self._name} wants another key: set {KEY_VARIABLE} to the one that it has.")
        try:
            return read(response.raise_for_status().json())
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError, AttributeError):
            raise AmhateError(
                f"{self._name} doesn't answer as `amhate serve` does (HTTP {status}): check the address."
            ) from None

    def _send(self, path: str, body: object) -> httpx.Response:
        # Escaped to ASCII, which also carries half an emoji.
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        deadline = monotonic() + self._patience
        while True:
            try:
                response = self._client.request(method, path, content=content)
            except httpx.RequestError as error:
                raise UnavailableError(f"{self._name} can't be reached: {error}") from None
            if response.status_code != 429 or monotonic() >= deadline:
                return response
            sleep(_PAUSE_SECONDS)


def _parse(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
        if address.scheme in ("http", "https") and address.host:
            # OpenAI's clients are given the address with /v1, and people will use the one for both.
            return address.copy_with(path=address.path.rstrip("/").removesuffix("/v1"))
    except httpx.InvalidURL:
        pass
    raise AmhateError("The classifier's url must be a whole address, such as http://127.0.0.1:8000.")


def _pieces(text: str) -> list[str]:
    starts = range(0, max(1, len(text) - _OVERLAP), MAX_CHARACTERS - _OVERLAP)
    return [text[start : start + MAX_CHARACTERS] for start in starts]


def _verdicts(answer: dict[str, Any]) -> tuple[str, list[Verdict]]:
    return answer["model"], [
        Verdict({label: result["scores"][label] for label in LABELS}, result["language"], result["judged"])
        for result in answer["results"]
    ]


def _badness(verdict: Verdict) -> tuple[bool, float]:
    return verdict.judged, verdict.hate
