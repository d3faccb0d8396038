import pytest

from bot.core.events import Added, AdminsChanged, Command, Message, Place, Removed, Sender, Target
from bot.telegram.updates import Reader
from tests.servers.telegram.world import ANONYMOUS_ADMIN, AS_CHANNEL, BOT, LINKED_CHANNEL

OTHER_BOT = {"id": 99, "is_bot": True, "first_name": "Relay"}


@pytest.fixture
def read(server, group):
    """The events since the last look."""

    def read():
        updates, server.updates = list(server.updates), type(server.updates)()
        return Reader(BOT["id"], BOT["username"]).events(updates)

    server.allowed_updates = ["message", "edited_message", "channel_post", "my_chat_member", "chat_member"]
    read()
    return read


def test_each_kind_of_sender(server, group, owner, member, read):
    channel = server.chat("News", owner, "channel")
    server.say(group, {**member, "last_name": "Tesema", "language_code": "am"}, "a")
    server.say(group, ANONYMOUS_ADMIN, "a", sender_chat=group.json)
    server.say(group, LINKED_CHANNEL, "/help", sender_chat=channel.json, is_automatic_forward=True)
    server.say(group, AS_CHANNEL, "a", sender_chat=channel.json)
    server.say(group, OTHER_BOT, "/help")
    events = read()
    assert {type(event) for event in events} == {Message}
    assert [event.sender for event in events] == [
        Sender(member["id"], "Kebede Tesema", language="am"),
        Sender(group.id, "Neighbours", "group", admin=True),
        Sender(channel.id, "News", "group", admin=True),
        Sender(channel.id, "News", "channel", admin=False),
        Sender(99, "Relay", "relay"),
    ]


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("/check", ("check", "")),
        ("/Check@Amhate_Test_Bot   ሰላም\nነው ", ("check", "ሰላም\nነው")),
        ("/SETTINGS\u00a0racist  delete 80%", ("settings", "racist  delete 80%")),
        ("/check@another_bot text", None),
        ("/checkmate", None),
        ("/unknown text", None),
        ("see /check", None),
    ],
)
def test_commands_as_people_type_them(server, group, member, read, typed, command):
    server.say(group, member, typed)
    (event,) = read()
    assert ((event.name, event.args) if isinstance(event, Command) else None) == command
    assert (event.message if command else event).texts == (typed,)


def test_an_edited_or_forwarded_command_is_only_a_message(server, group, member, read):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}
    post = server.say(group, member, "/check a", forward_origin=origin)
    server.edit(group, post, text="/help b")
    assert [(type(event), event.edited) for event in read()] == [(Message, False), (Message, True)]


def test_a_command_can_point_at_a_mentioned_member(server, group, owner, member, read):
    mention = {"type": "text_mention", "offset": 9, "length": 6, "user": member}
    server.say(group, owner, "/history Kebede", entities=[mention])
    assert read()[0].target == Target("member", member["id"])


def test_whatever_is_sent_in_private_is_checked(server, member, read):
    private = server.private(member)
    first = server.say(private, member, "ሰላም")
    server.say(private, member, "/check", reply_to=first)
    server.say(private, member, photo=[], caption="caption")
    server.say(private, member, "/nonsense")
    server.edit(private, first, text="changed")
    asked = [(event.name, event.args) for event in read()]
    assert asked == [("check", "ሰላም"), ("check", "ሰላም"), ("check", "caption"), ("help", "")]


def test_places_and_links(server, group, owner, member, read):
    public, basic = server.chat("P", owner, username="public"), server.chat("B", owner, "group")
    for chat in (public, basic):
        server.add_bot(chat)
    topic = server.topic(group, member, "Football")
    read()
    posts = [
        server.say(group, member, "a", topic=topic),
        server.say(group, member, "a"),
        server.say(public, member, "a", message_thread_id=1),
        server.say(basic, member, "a"),
    ]
    private = f"https://t.me/c/{str(group.id).removeprefix('-100')}"
    assert [(event.place, event.sections, event.link) for event in read()] == [
        (Place(group.id, topic.id), (topic.id,), f"{private}/{topic.id}/{posts[0].id}"),
        (Place(group.id), (1,), f"{private}/{posts[1].id}"),
        (Place(public.id), (), f"https://t.me/public/{posts[2].id}"),
        (Place(basic.id), (), None),
    ]


def test_a_sticker_is_a_message_and_a_join_is_not(server, group, member, read):
    server.say(group, member, new_chat_members=[member])
    server.say(group, member, sticker={})
    assert [event.texts for event in read()] == [()]


def test_changes_of_membership(server, group, member, read):
    server.set_member(group, server.user("Newcomer"))
    server.set_member(group, member, "administrator")
    server.set_member(group, member)
    server.set_member(group, BOT, "member")
    server.set_member(group, BOT, "restricted", is_member=False)
    server.set_member(group, BOT, "kicked")
    server.set_member(server.private(member), BOT, "kicked")
    assert list(map(type, read())) == [AdminsChanged, AdminsChanged, Added, Removed, Removed]


def test_an_unreadable_update_blocks_nothing(server, group, member, read, caplog):
    server.push("message", {"text": "secret words"})
    server.say(group, member, "behind it")
    assert [event.text for event in read()] == ["behind it"]
    assert "Skipped" in caplog.text
    assert "secret" not in caplog.text
