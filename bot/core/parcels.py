"""Ready-made messages, sealed in the outbox until they are sent."""

from base64 import b64decode, b64encode
from dataclasses import asdict

from sqlalchemy import Connection

from bot.core.outgoing import Attachment, Button, Outgoing, Span
from bot.store import jobs
from bot.store.groups import Group
from bot.store.vault import Vault


def queue(
    db: Connection, vault: Vault, group: Group, message: Outgoing, now: float, **details: object
) -> None:
    """Queues a message for wherever the group's cards go."""
    packed = asdict(message)
    if message.attachment:
        packed["attachment"]["content"] = b64encode(message.attachment.content).decode()
    jobs.add(db, group.id, "post", now, None, delay=0, sealed=vault.seal(packed), **details)


def unpack(vault: Vault, sealed: bytes) -> Outgoing:
    packed = vault.open(sealed)
    file = packed["attachment"]
    return Outgoing(
        tuple(Span(**span) for span in packed["text"]),
        tuple(tuple(Button(**button) for button in row) for row in packed["buttons"]),
        file and Attachment(file["name"], b64decode(file["content"]), file["picture"]),
    )
