"""The people's side of Telegram: what they do, and the updates that it gives the bot."""

import asyncio
import itertools
import time
from collections import deque
from dataclasses import dataclass

from tests.servers.telegram.chats import Chat, Post, chat_member

BOT = {"id": 7_000_000_001, "is_bot": True, "first_name": "amhate", "username": "amhate_test_bot"}
ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
LINKED_CHANNEL = {"id": 777000, "is_bot": False, "first_name": "Telegram"}
AS_CHANNEL = {"id": 136817688, "is_bot": True, "first_name": "Channel", "username": "Channel_Bot"}
OFF_BY_DEFAULT = ("chat_member", "message_reaction", "message_reaction_count")


def utf16_length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@dataclass
class Press:
    user: dict
    order: int
    answer: dict | None = None


class World:
    """Ids are all above 2^32, as real ones now are."""

    def __init__(self):
        self.chats: dict[int, Chat] = {}
        self.users = {BOT["id"]: BOT}
        self.presses: dict[str, Press] = {}
        self.updates = deque()
        """Those that the bot has not confirmed."""
        self.next_update_id = 1000
        self.allowed_updates = []
        self.arrived = asyncio.Event()
        self._serial = itertools.count(1)

    def user(self, name, **fields):
        user = {"id": 8_000_000_000 + next(self._serial), "is_bot": False, "first_name": name, **fields}
        self.users[user["id"]] = user
        return user

    def chat(self, title, owner, type="supergroup", **fields):
        """A group, supergroup or channel that the bot is not in yet."""
        base = 5_000_000_000 if type == "group" else 1_005_000_000_000
        chat = Chat({"id": -base - next(self._serial), "type": type, "title": title, **fields})
        chat.members[owner["id"]] = chat_member(owner, "creator")
        self.chats[chat.id] = chat
        return chat

    def private(self, user):
        """The person opens their chat with the bot."""
        if user["id"] not in self.chats:
            json = {"id": user["id"], "type": "private", "first_name": user["first_name"]}
            members = {person["id"]: chat_member(person, "member") for person in (user, BOT)}
            self.chats[user["id"]] = Chat(json, members)
        return self.chats[user["id"]]

    def set_member(self, chat, user, status="member", *, by=None, **rights):
        """Someone joins, leaves, or gains or loses rights."""
        if user is BOT and status == "administrator" and chat.type == "channel":
            rights.setdefault("can_post_messages", True)
        old = chat.members.get(user["id"]) or chat_member(user, "left")
        new = chat.members[user["id"]] = chat_member(user, status, **rights)
        change = {
            "chat": chat.json,
            "from": by or next(iter(chat.members.values()))["user"],
            "date": int(time.time()),
            "old_chat_member": old,
            "new_chat_member": new,
        }
        if user is BOT:
            self.push("my_chat_member", change)
        elif chat.is_admin(BOT["id"]):
            self.push("chat_member", change)

    def add_bot(self, chat, status="administrator", **rights):
        self.set_member(chat, BOT, status, **rights)
        if chat.type != "channel":
            self.say(chat, next(iter(chat.members.values()))["user"], new_chat_members=[BOT])

    def say(self, chat, user, text=None, *, reply_to=None, topic=None, **fields):
        """Posts a message; `fields` are those of a Message. In a channel `user` is None."""
        if text is not None:
            fields["text"] = text
            if text.startswith("/"):
                command = {"type": "bot_command", "offset": 0, "length": utf16_length(text.split()[0])}
                fields.setdefault("entities", [command])
        if chat.type == "channel":
            fields["sender_chat"] = chat.json
        post = self.store(chat, user, fields, reply_to=reply_to, topic=topic)
        self._tell(chat, post.message, "")
        return post

    def edit(self, chat, post, **fields):
        """With no `fields`, this is the empty edit that a reaction or a link preview causes."""
        post.message = {**post.message, "edit_date": int(time.time()), **fields}
        self._tell(chat, post.message, "edited_")

    def topic(self, chat, user, name):
        """Opens a forum topic."""
        fields = {"forum_topic_created": {"name": name, "icon_color": 7322096}, "is_topic_message": True}
        return self.say(chat, user, message_thread_id=len(chat.posts) + 1, **fields)

    def press(self, user, post, data):
        order = next(self._serial)
        press = self.presses[str(order)] = Press(user, order)
        query = {"id": str(order), "from": user, "message": post.message, "chat_instance": "1", "data": data}
        self.push("callback_query", query)
        return press

    def upgrade(self, chat):
        """A group becomes a supergroup, under a new id."""
        owner = next(iter(chat.members.values()))["user"]
        new = self.chat(chat.json["title"], owner)
        new.members = dict(chat.members)
        self.set_member(new, BOT, **{k: v for k, v in new.members.pop(BOT["id"]).items() if k != "user"})
        self.say(chat, owner, migrate_to_chat_id=new.id)
        self.say(new, ANONYMOUS_ADMIN, sender_chat=new.json, migrate_from_chat_id=chat.id)
        chat.migrated_to = new.id
        return new

    def sent(self, chat):
        """The bot's messages in a chat, deleted ones too."""
        return [post for post in chat.posts.values() if post.message.get("from") is BOT]

    def store(self, chat, user, fields, *, reply_to=None, topic=None):
        message = {"message_id": len(chat.posts) + 1, "date": int(time.time()), "chat": chat.json, **fields}
        if user:
            message["from"] = user
        if topic:
            message |= {"message_thread_id": topic.id, "is_topic_message": True}
        if replied := reply_to or topic:
            message["reply_to_message"] = {
                k: v for k, v in replied.message.items() if k != "reply_to_message"
            }
        post = chat.posts[message["message_id"]] = Post(message, next(self._serial))
        return post

    def push(self, kind, payload):
        """Queues an update, if the bot has asked for its kind."""
        if kind in self.allowed_updates if self.allowed_updates else kind not in OFF_BY_DEFAULT:
            self.updates.append({"update_id": self.next_update_id, kind: payload})
            self.next_update_id += 1
            self.arrived.set()

    def _tell(self, chat, message, prefix):
        # In privacy mode, a bot that is no admin hears only commands and service messages.
        private_talk = not message.get("text", message.get("caption", "/")).startswith("/")
        hears = chat.type == "private" or chat.is_admin(BOT["id"]) or not private_talk
        if hears and chat.is_present(BOT["id"]):
            self.push(prefix + ("channel_post" if chat.type == "channel" else "message"), message)
