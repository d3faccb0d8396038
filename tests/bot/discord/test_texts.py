import pytest

from bot.discord.texts import carried

EMBED = {
    "title": "title",
    "description": "body",
    "url": "https://example.org",
    "fields": [{"name": "name", "value": "value"}],
    "footer": {"text": "footer"},
    "author": {"name": "author"},
}
POLL = {
    "question": {"text": "question"},
    "answers": [{"poll_media": {"text": "yes", "emoji": {"name": "x"}}}],
}
COMPONENTS = [{"components": [{"content": "text", "accessory": {"label": "button", "custom_id": "x"}}]}]
LINK = "https://example.org"


@pytest.mark.parametrize(
    ("message", "written", "quoted"),
    [
        ({"content": ""}, [], []),
        ({"embeds": [EMBED]}, ["title", "body", "name", "value", "footer", "author"], []),
        ({"poll": POLL}, ["question", "yes"], []),
        ({"components": COMPONENTS}, ["text", "button"], []),
        ({"attachments": [{"filename": "a_b.png", "description": "alt", "url": "x"}]}, ["a b", "alt"], []),
        (
            {"content": "mine", "message_snapshots": [{"message": {"content": "sent on"}}]},
            ["mine", "sent on"],
            [],
        ),
        ({"content": "mine", "referenced_message": {"content": "theirs"}}, ["mine"], []),
        ({"content": "> theirs\nmine > yours"}, ["mine > yours"], ["theirs"]),
        ({"content": "mine\n>>> theirs\ntoo"}, ["mine\n"], ["theirs\ntoo"]),
        ({"content": LINK, "embeds": [{"type": "rich", "title": "page"}]}, [LINK], ["page"]),
        (
            {"content": LINK, "webhook_id": "1", "embeds": [{"type": "rich", "title": "own"}]},
            [LINK, "own"],
            [],
        ),
        (
            {"content": LINK, "webhook_id": "1", "embeds": [{"type": "link", "title": "page"}]},
            [LINK],
            ["page"],
        ),
    ],
)
def test_carried(message, written, quoted):
    assert carried(message) == (written, quoted)
