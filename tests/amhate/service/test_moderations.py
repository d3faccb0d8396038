import openai
import pytest
from openai.types import ModerationCreateResponse


@pytest.fixture(scope="module")
def stock(locked_url):
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{locked_url}/v1", api_key="right-key", http_client=direct) as client:
        yield client


def test_the_answer_fits_the_clients_own_schema(stock):
    raw = stock.moderations.with_raw_response.create(input="[religious 0.9]", model="omni-moderation-latest")
    (result,) = ModerationCreateResponse.model_validate(raw.http_response.json(), strict=True).results
    assert result.category_scores.hate == 0.9
    assert result.category_applied_input_types.hate == ["text"]
    assert result.category_applied_input_types.violence == []
    assert result.amhate["category"] == "religious"


def test_categories_are_raised_at_the_balanced_flag_level(stock):
    texts = ["[racist 0.6]", "[racist 0.59]", "[offensive 0.9]", "ሰላም"]
    results = stock.moderations.create(input=texts).results
    assert [(each.flagged, each.categories.hate, each.categories.harassment) for each in results] == [
        (True, True, False),
        (False, False, False),
        (True, False, True),
        (False, False, False),
    ]


def test_an_unjudged_language_is_not_passed_off_as_checked(stock):
    (result,) = stock.moderations.create(input="[tigrinya]").results
    assert not result.flagged
    assert result.category_applied_input_types.hate == []


def test_the_parts_of_one_message_get_one_result(stock):
    parts = [{"type": "text", "text": text} for text in ("ሰላም", "[racist 0.9]")]
    assert [result.flagged for result in stock.moderations.create(input=parts).results] == [True]


def test_an_image_is_refused(stock):
    with pytest.raises(openai.UnprocessableEntityError, match="images are not judged"):
        stock.moderations.create(input=[{"type": "image_url", "image_url": {"url": "data:,"}}])


def test_a_wrong_key_is_the_clients_own_error(stock):
    with pytest.raises(openai.AuthenticationError) as refused:
        stock.with_options(api_key="wrong").moderations.create(input="ሰላም")
    assert refused.value.code == "invalid_api_key"
