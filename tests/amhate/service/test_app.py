import json
import logging

import httpx
import pytest

from amhate.service.protocol import MAX_BODY_BYTES, MAX_CHARACTERS, MAX_TEXTS
from tests.support.judge import verdict

SECRET = "ምስጢር"
JSON = {"Content-Type": "application/json"}


def test_one_verdict_for_each_text_in_order(client):
    answer = client.post("/v1/classify", json={"texts": ["[racist 0.9]", "", "[tigrinya]"]}).json()
    hateful, empty, foreign = answer["results"]
    assert hateful == verdict("racist", 0.9).as_dict()
    assert (empty["label"], empty["judged"]) == ("neutral", True)
    assert (foreign["label"], foreign["judged"], foreign["language"]) == ("neutral", False, "ti")


def test_no_texts_give_no_verdicts(client):
    assert client.post("/v1/classify", json={"texts": []}).json()["results"] == []


def test_half_an_emoji_is_taken(client):
    body = json.dumps({"texts": ["\ud83d [racist 0.9]"], "text": "ቃል [racist 0.9] \ud83d"})
    assert client.post("/v1/classify", content=body, headers=JSON).json()["results"][0]["hate"] == 0.9
    assert client.post("/v1/explain", content=body, headers=JSON).json() == {"words": ["ቃል"]}


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ([""] * MAX_TEXTS, 200),
        ([""] * (MAX_TEXTS + 1), 413),
        (["😀" * (MAX_CHARACTERS // MAX_TEXTS)] * MAX_TEXTS, 200),
        (["ሀ" * MAX_CHARACTERS, "ሀ"], 413),
    ],
)
def test_limits_on_size(client, texts, status):
    body = json.dumps({"texts": texts})
    assert client.post("/v1/classify", content=body, headers=JSON).status_code == status


def test_every_route_has_the_limits(client):
    long = "a" * (MAX_CHARACTERS + 1)
    for path, body in [("explain", {"text": long}), ("moderations", {"input": long})]:
        response = client.post(f"/v1/{path}", json=body)
        assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize("declared", [True, False])
def test_a_huge_body_is_refused(client, declared):
    body = b" " * MAX_BODY_BYTES + b'{"texts": []}'
    response = client.post("/v1/classify", content=body if declared else iter([body]), headers=JSON)
    assert response.status_code == 413


@pytest.mark.parametrize("path", ["classify", "explain", "moderations"])
@pytest.mark.parametrize(
    "body",
    [
        SECRET.encode(),
        json.dumps({SECRET: SECRET}).encode(),
        json.dumps({"texts": SECRET, "text": [SECRET], "input": [{"type": SECRET}]}).encode(),
        b'{"texts": [null], "text": 1, "input": NaN}',
        b'{"texts": ["\xff"]}',
        b"[" * 100_000,
        b"",
    ],
    ids=["not json", "other key", "other types", "not texts", "not utf-8", "nested", "empty"],
)
def test_a_bad_body_is_refused_without_being_repeated(client, path, body):
    response = client.post(f"/v1/{path}", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert response.json()["error"]["message"]
    assert SECRET not in str(response.json())


def test_a_missing_content_type_is_named(client):
    response = client.post("/v1/classify", content='{"texts": []}')
    assert "Content-Type: application/json" in response.json()["error"]["message"]


def test_a_failure_leaks_no_text_and_passes(client, caplog):
    caplog.set_level(logging.DEBUG)
    response = client.post("/v1/classify", json={"texts": [f"{SECRET} [poison]"]})
    assert (response.status_code, response.json()["error"]["code"]) == (500, "classifier_failed")
    assert "ValueError" in caplog.text
    assert SECRET not in caplog.text + str(response.json())
    assert client.post("/v1/classify", json={"texts": [SECRET]}).is_success


def test_metrics_count_by_route_and_hold_nothing_that_was_sent(client):
    client.post("/v1/classify", json={"texts": ["[political 0.9]", "[political 0.8]"]})
    assert client.get("/private-words").json()["error"]["code"] == "not_found"
    metrics = client.get("/metrics").text
    assert 'amhate_service_texts_total{label="political_hate"} 2.0' in metrics
    assert 'amhate_service_requests_total{route="/v1/classify",status="200"}' in metrics
    assert 'amhate_service_requests_total{route="other",status="404"} 1.0' in metrics
    assert "amhate_service_queue_ratio 0.0" in metrics
    assert "private-words" not in metrics


def test_the_key_guards_every_route_but_health(locked_url):
    body = {"texts": ["a"], "text": "a", "input": "a"}
    with httpx.Client(base_url=locked_url, trust_env=False) as client:
        paths = client.get("/openapi.json").json()["paths"]
        assert set(paths) == {
            "/v1/classify",
            "/v1/explain",
            "/v1/moderations",
            "/v1/model",
            "/health",
            "/metrics",
        }
        for path, (method,) in paths.items():
            given = [b"", b"Bearer right", b"Basic right-key", "Bearer ቁልፍ".encode(), b"Bearer right-key"]
            answers = [
                client.request(method, path, json=body, headers={"Authorization": each}) for each in given
            ]
            refused = 200 if path == "/health" else 401
            assert [answer.status_code for answer in answers] == [refused] * 4 + [200], path
