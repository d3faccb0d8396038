from contextlib import closing
from dataclasses import replace

import pytest

from amhate import AmhateError, Classifier
from amhate.backends import remote
from amhate.backends.remote import Remote
from amhate.service import intake
from amhate.service.protocol import MAX_CHARACTERS, MAX_TEXTS
from tests.support.judge import POINTS, ScriptedJudge
from tests.support.service import FRIENDLY, HATEFUL, free_port, serving


@pytest.fixture(scope="module")
def url():
    with serving(ScriptedJudge(), key="right-key") as url:
        yield url


@pytest.fixture
def client(url):
    with closing(Remote(url, "right-key")) as client:
        yield client


def test_it_answers_as_the_classifier_itself_does():
    local, texts = Classifier.load(), [HATEFUL, FRIENDLY, "", "こんにちは、元気ですか", f"\ud83d {HATEFUL}"]
    with serving(local) as url, closing(Remote(url)) as client:
        assert client.operating_points == local.operating_points
        assert client.classify(texts) == local.classify(texts)
        assert client.explain(HATEFUL) == local.explain(HATEFUL)


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [f"[racist 0.{number:04}]" for number in range(2 * MAX_TEXTS + 1)],
        [f"{'😀' * 4000} [racist 0.{number}]" for number in range(60)],
    ],
    ids=["none", "many", "large"],
)
def test_a_batch_of_any_size_keeps_its_order(client, judge, texts):
    assert client.classify(texts) == judge.classify(texts)


@pytest.mark.parametrize("before", [0, MAX_CHARACTERS - 8, 3 * MAX_CHARACTERS])
def test_hate_anywhere_in_an_overlong_text_is_found(client, before):
    text = f"{'.' * before}ቃል [racist 0.9]".ljust(3 * MAX_CHARACTERS, ".")
    assert [verdict.hate for verdict in client.classify(["a", text, "[racist 0.2]"])] == [0, 0.9, 0.2]
    assert client.explain(text) == ["ቃል"]


@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/", " "])
def test_the_address_may_end_as_people_write_it(url, ending):
    with closing(Remote(url + ending, "right-key")) as client:
        assert client.operating_points == POINTS


def test_a_proxy_in_the_environment_is_not_sent_the_text(url, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with closing(Remote(url, "right-key")) as client:
        assert client.classify(["[racist 0.9]"])[0].hate == 0.9


@pytest.mark.parametrize("address", ["127.0.0.1:8000", "ws://127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(AmhateError, match="whole address"):
        Remote(address)


@pytest.mark.parametrize(
    ("path", "key", "advice"),
    [
        ("", None, "another key"),
        ("", "wrong", "another key"),
        ("/elsewhere", "right-key", "check the address"),
    ],
)
def test_a_wrong_setting_is_not_taken_for_an_outage(url, path, key, advice):
    with closing(Remote(url + path, key)) as client, pytest.raises(AmhateError, match=advice) as raised:
        client.classify(["a"])
    assert not isinstance(raised.value, OSError)


def test_a_text_that_breaks_the_classifier_is_not_taken_for_an_outage(client):
    with pytest.raises(RuntimeError):
        client.classify(["[poison]"])


def test_it_outlasts_a_restart_and_follows_a_new_model(judge):
    port = free_port()
    with closing(Remote(f"http://me:password@127.0.0.1:{port}")) as client:
        with serving(judge, port=port):
            client.classify(["a"])
        with pytest.raises(ConnectionError, match="can't be reached") as raised:
            client.classify(["a"])
        assert "password" not in str(raised.value)
        assert client.operating_points == POINTS
        judge.operating_points = replace(POINTS, curve=POINTS.curve[:2])
        with serving(judge, port=port):
            client.classify(["a"])
        assert client.operating_points == judge.operating_points


def test_a_full_service_is_an_outage_unless_it_is_waited_for(url, client, monkeypatch):
    monkeypatch.setattr(intake, "QUEUE_CHARACTERS", 0)
    monkeypatch.setattr(remote, "sleep", lambda _: monkeypatch.undo())
    with pytest.raises(ConnectionError, match="429"):
        client.classify(["a"])
    with closing(Remote(url, "right-key", patience=60)) as patient:
        assert len(patient.classify(["a"])) == 1
