"""The Bot API's methods, with Telegram's checks and its own words for each refusal."""

import math
import re
import time
from collections import deque

from tests.servers.telegram.chats import (
    PERMISSIONS,
    bad_request,
    chat_member,
    forbidden,
    too_many_requests,
)
from tests.servers.telegram.content import content, keyboard
from tests.servers.telegram.world import BOT, World, utf16_length

DAY = 24 * 60 * 60
ME = BOT["id"]
MOST_PHOTO_BYTES = 10 * 2**20
GIFT_TYPES = (
    "unlimited_gifts",
    "limited_gifts",
    "unique_gifts",
    "premium_subscription",
    "gifts_from_channels",
)


class Methods(World):
    """`on_send_message` serves sendMessage, and so on."""

    def __init__(self, flood_limits):
        super().__init__()
        self.flood_limits = flood_limits
        self.menus = {}
        """(scope, language) to commands."""
        self.descriptions = {}
        self.deleted_at = {}
        self._sent_at = deque()

    def on_get_me(self, params):
        return {**BOT, "can_join_groups": True, "can_read_all_group_messages": False}

    def on_get_chat(self, params):
        chat = self._chat(params)
        return {
            **chat.json,
            "accent_color_id": 0,
            "max_reaction_count": 11,
            "accepted_gift_types": dict.fromkeys(GIFT_TYPES, False),
        }

    def on_get_chat_administrators(self, params):
        chat = self._chat(params)
        if chat.type == "private":
            raise bad_request("there are no administrators in the private chat")
        admins = [member for user_id, member in chat.members.items() if chat.is_admin(user_id)]
        return [m for m in admins if params.get("return_bots") or m["user"] is BOT or not m["user"]["is_bot"]]

    def on_get_chat_member(self, params):
        chat, user = self._chat(params), self._user(params)
        member, status = chat.members.get(user["id"]), chat.status(user["id"])
        return member if member and member["status"] == status else chat_member(user, status)

    def on_get_chat_member_count(self, params):
        chat = self._chat(params)
        return sum(map(chat.is_present, chat.members))

    def on_leave_chat(self, params):
        self.set_member(self._chat(params), BOT, "left", by=BOT)
        return True

    def on_send_message(self, params):
        return self._send(params, content(params, "text")).message

    def on_send_photo(self, params):
        if len(params["photo"][1]) > MOST_PHOTO_BYTES:
            raise bad_request("file is too big")
        photo = [{"file_id": "photo", "file_unique_id": "photo", "width": 1, "height": 1}]
        return self._upload(params, "photo", photo)

    def on_send_document(self, params):
        document = {"file_id": "document", "file_unique_id": "document", "file_name": params["document"][0]}
        return self._upload(params, "document", document)

    def on_edit_message_text(self, params):
        if "text" not in self._own(params).message:
            raise bad_request("there is no text in the message to edit")
        return self._replace(params, content(params, "text"), "text", "entities")

    def on_edit_message_caption(self, params):
        if "text" in self._own(params).message:
            raise bad_request("there is no caption in the message to edit")
        return self._replace(params, content(params, "caption"), "caption", "caption_entities")

    def on_edit_message_reply_markup(self, params):
        return self._replace(params, keyboard(params))

    def on_answer_callback_query(self, params):
        press = self.presses.get(params["callback_query_id"])
        if press is None or press.answer is not None:
            raise bad_request("query is too old and response timeout expired or query ID is invalid")
        if utf16_length(params.get("text", "")) > 200:
            raise bad_request("MESSAGE_TOO_LONG")
        if "url" in params and not params["url"].startswith(f"https://t.me/{BOT['username']}?start="):
            raise bad_request("URL_INVALID")
        press.answer = params
        return True

    def on_delete_message(self, params):
        chat = self._chat(params)
        if not chat.live(params["message_id"]):
            raise bad_request("message to delete not found")
        return self._delete(chat, [params["message_id"]])

    def on_delete_messages(self, params):
        if not 1 <= len(params["message_ids"]) <= 100:
            raise bad_request("too many message identifiers specified")
        return self._delete(self._chat(params), params["message_ids"])

    def on_restrict_chat_member(self, params):
        if self._chat(params).type != "supergroup":
            raise bad_request("method is available only for supergroups")
        chat, user = self._punishable(params)
        granted = {name: params["permissions"].get(name, False) for name in PERMISSIONS}
        if all(granted.values()):
            self.set_member(chat, user, "member" if chat.is_present(user["id"]) else "left", by=BOT)
        else:
            self.set_member(chat, user, "restricted", by=BOT, until_date=_until(params), **granted)
        return True

    def on_ban_chat_member(self, params):
        self.set_member(*self._punishable(params), "kicked", by=BOT, until_date=_until(params))
        return True

    def on_unban_chat_member(self, params):
        if self._chat(params).type == "group":
            raise bad_request("method is available for supergroup and channel chats only")
        chat, user = self._punishable(params)
        if chat.status(user["id"]) == "kicked" or not params.get("only_if_banned"):
            self.set_member(chat, user, "left", by=BOT)
        return True

    def on_ban_chat_sender_chat(self, params):
        self._policed(params).banned_chats.add(params["sender_chat_id"])
        return True

    def on_unban_chat_sender_chat(self, params):
        self._policed(params).banned_chats.discard(params["sender_chat_id"])
        return True

    def on_set_my_commands(self, params):
        for command in params["commands"]:
            if not re.fullmatch("[a-z0-9_]{1,32}", command["command"]):
                raise bad_request("BOT_COMMAND_INVALID")
            if not 1 <= len(command["description"]) <= 256:
                raise bad_request("BOT_COMMAND_DESCRIPTION_INVALID")
        scope = params.get("scope", {"type": "default"})["type"]
        self.menus[scope, params.get("language_code", "")] = params["commands"]
        return True

    def _chat(self, params):
        chat = self.chats.get(params["chat_id"])
        if chat is None and params["chat_id"] in self.users:
            raise forbidden("bot can't initiate conversation with a user")
        if chat is None or ME not in chat.members:
            raise bad_request("chat not found")
        if chat.migrated_to:
            raise bad_request(
                "group chat was upgraded to a supergroup chat", migrate_to_chat_id=chat.migrated_to
            )
        if chat.blocked:
            raise forbidden("bot was blocked by the user")
        if not chat.is_present(ME):
            how = "was kicked from" if chat.status(ME) == "kicked" else "is not a member of"
            raise forbidden(f"bot {how} the {chat.type} chat")
        return chat

    def _user(self, params):
        if params["user_id"] not in self.users:
            raise bad_request("PARTICIPANT_ID_INVALID")
        return self.users[params["user_id"]]

    def _policed(self, params):
        chat = self._chat(params)
        if not chat.has_right(ME, "can_restrict_members"):
            raise bad_request("not enough rights to restrict/unrestrict chat member")
        return chat

    def _punishable(self, params):
        chat, user = self._policed(params), self._user(params)
        if chat.status(user["id"]) == "creator":
            raise bad_request("can't remove chat owner")
        if chat.is_admin(user["id"]):
            raise bad_request("user is an administrator of the chat")
        return chat, user

    def _delete(self, chat, message_ids):
        posts = [post for post in map(chat.live, message_ids) if post]
        may = chat.type == "private" or chat.has_right(ME, "can_delete_messages")
        for post in posts:
            own, old = post.message.get("from") is BOT, post.message["date"] < time.time() - 2 * DAY
            if old or not (may or own) or "forum_topic_created" in post.message:
                raise bad_request("message can't be deleted")
        for post in posts:
            post.deleted_at = self.deleted_at[chat.id, post.id] = time.perf_counter()
        return True

    def _send(self, params, fields):
        chat = self._chat(params)
        if chat.status(ME) == "restricted":
            raise bad_request("not enough rights to send text messages to the chat")
        if chat.type == "channel" and not chat.has_right(ME, "can_post_messages"):
            raise bad_request("need administrator rights in the channel chat")
        topic = chat.live(params.get("message_thread_id"))
        if "message_thread_id" in params and not (topic and "forum_topic_created" in topic.message):
            raise bad_request("message thread not found")
        reply = params.get("reply_parameters", {})
        replied = chat.live(reply.get("message_id"))
        if reply and not replied and not reply.get("allow_sending_without_reply"):
            raise bad_request("message to be replied not found")
        self._count(chat)
        return self.store(chat, BOT, fields, reply_to=replied, topic=topic)

    def _upload(self, params, kind, media):
        post = self._send(params, {**content(params, "caption"), kind: media})
        post.files = dict([params[kind]])
        return post.message

    def _own(self, params):
        post = self._chat(params).live(params["message_id"])
        if post is None:
            raise bad_request("message to edit not found")
        if post.message.get("from") is not BOT:
            raise bad_request("message can't be edited")
        return post

    def _replace(self, params, fields, *replaced):
        post = self._own(params)
        kept = {
            name: value for name, value in post.message.items() if name not in (*replaced, "reply_markup")
        }
        if kept | fields == post.message:
            raise bad_request(
                "message is not modified: specified new message content and reply markup are exactly the same"
                " as a current content and reply markup of the message"
            )
        post.message = kept | fields
        return post.message

    def _count(self, chat):
        """Holds the bot to 30 messages a second, and to 20 a minute in each group."""
        if not self.flood_limits:
            return
        now = time.monotonic()
        windows = [(self._sent_at, 30, 1)] + [(chat.sent_at, 20, 60)] * (chat.type != "private")
        for times, most, seconds in windows:
            while times and times[0] <= now - seconds:
                times.popleft()
            if len(times) >= most:
                raise too_many_requests(math.ceil(times[0] + seconds - now))
        for times, _, _ in windows:
            times.append(now)


def _until(params):
    """Telegram takes a date that is too near or too far as for ever, which is 0."""
    until = params.get("until_date", 0)
    return until if 30 <= until - time.time() <= 366 * DAY else 0
