"""Encryption at rest, and keyed hashes."""

import base64
import hmac
import json
import os
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from amhate.errors import AmhateError

KEY_BYTES = 32
_FORMAT = b"\x01"
_NONCE_BYTES = 12


def new_key() -> str:
    return base64.urlsafe_b64encode(os.urandom(KEY_BYTES)).decode()


class Vault:
    """Seals JSON with AES-256-GCM: a format byte, a random nonce, then the ciphertext."""

    def __init__(self, key: str) -> None:
        try:
            secret = base64.urlsafe_b64decode(key.strip())
        except ValueError:
            secret = b""
        if len(secret) != KEY_BYTES:
            raise AmhateError(
                "The encryption key must be 32 bytes in base64, as from `openssl rand -base64 32`."
            )
        self._cipher = AESGCM(hmac.digest(secret, b"seal", "sha256"))
        self._hash_key = hmac.digest(secret, b"fingerprint", "sha256")

    def seal(self, value: object) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        plain = json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")
        return _FORMAT + nonce + self._cipher.encrypt(nonce, plain, _FORMAT)

    def open(self, sealed: bytes) -> Any:
        start = 1 + _NONCE_BYTES
        return json.loads(self._cipher.decrypt(sealed[1:start], sealed[start:], sealed[:1]).decode())

    def fingerprint(self, group_id: int, text: str) -> bytes:
        """The same for the same text in the same group, and useless without the key."""
        return hmac.digest(self._hash_key, f"{group_id}:{text}".encode("utf-8", "replace"), "sha256")[:16]
