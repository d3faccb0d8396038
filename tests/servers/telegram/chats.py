"""What Telegram keeps: chats, their members and their messages."""

import time
from collections import deque
from dataclasses import dataclass, field

ADMIN_RIGHTS = (
    "can_manage_chat",
    "can_delete_messages",
    "can_manage_video_chats",
    "can_restrict_members",
    "can_promote_members",
    "can_change_info",
    "can_invite_users",
    "can_post_stories",
    "can_edit_stories",
    "can_delete_stories",
)
PERMISSIONS = (
    "can_send_messages",
    "can_send_audios",
    "can_send_documents",
    "can_send_photos",
    "can_send_videos",
    "can_send_video_notes",
    "can_send_voice_notes",
    "can_send_polls",
    "can_send_other_messages",
    "can_add_web_page_previews",
    "can_react_to_messages",
    "can_edit_tag",
    "can_change_info",
    "can_invite_users",
    "can_pin_messages",
    "can_manage_topics",
)


class ApiError(Exception):
    """An answer with `ok` false."""

    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def bad_request(description, **parameters):
    return ApiError(400, f"Bad Request: {description}", **parameters)


def forbidden(description):
    return ApiError(403, f"Forbidden: {description}")


def too_many_requests(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


def chat_member(user, status, **changes):
    """A ChatMember. An administrator has every right that `changes` leaves alone."""
    defaults = {
        "creator": {"is_anonymous": False},
        "administrator": {"can_be_edited": False, "is_anonymous": False, **dict.fromkeys(ADMIN_RIGHTS, True)},
        "restricted": {"is_member": True, "until_date": 0, **dict.fromkeys(PERMISSIONS, False)},
        "kicked": {"until_date": 0},
    }
    return {"status": status, "user": user, **defaults.get(status, {}), **changes}


@dataclass(slots=True)
class Post:
    """A message, with what the Bot API does not show of it."""

    message: dict
    order: int
    files: dict[str, bytes] = field(default_factory=dict)
    deleted_at: float | None = None

    @property
    def id(self):
        return self.message["message_id"]

    @property
    def text(self):
        return self.message.get("text") or self.message.get("caption", "")

    @property
    def buttons(self):
        rows = self.message.get("reply_markup", {}).get("inline_keyboard", [])
        return {key["text"]: key.get("callback_data") or key["url"] for row in rows for key in row}

    @property
    def deleted(self):
        return self.deleted_at is not None


@dataclass(slots=True)
class Chat:
    json: dict
    members: dict[int, dict] = field(default_factory=dict)
    posts: dict[int, Post] = field(default_factory=dict)
    banned_chats: set[int] = field(default_factory=set)
    migrated_to: int | None = None
    blocked: bool = False
    """In a private chat: the person has blocked the bot."""
    sent_at: deque[float] = field(default_factory=deque)

    @property
    def id(self):
        return self.json["id"]

    @property
    def type(self):
        return self.json["type"]

    def status(self, user_id):
        member = self.members.get(user_id, {"status": "left"})
        lapsed = 0 < member.get("until_date", 0) <= time.time()
        return {"restricted": "member", "kicked": "left"}[member["status"]] if lapsed else member["status"]

    def is_admin(self, user_id):
        return self.status(user_id) in ("creator", "administrator")

    def is_present(self, user_id):
        return self.status(user_id) not in ("left", "kicked")

    def has_right(self, user_id, right):
        return self.is_admin(user_id) and self.members[user_id].get(right, self.status(user_id) == "creator")

    def live(self, message_id):
        post = self.posts.get(message_id)
        return None if post is None or post.deleted else post
