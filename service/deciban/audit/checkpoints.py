"""Checkpoints as C2SP signed notes (c2sp.org/signed-note, c2sp.org/tlog-checkpoint)."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"
_KEY = r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})"


class NoteError(ValueError):
    pass


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    def __str__(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"

    @classmethod
    def parse(cls, note: str) -> "Checkpoint":
        """Reads the note without checking its signature."""
        if found := re.match(r"([^\n]+)\n(0|[1-9][0-9]{0,17})\n([A-Za-z0-9+/]{43}=)\n", note):
            return cls(found[1], int(found[2]), b64decode(found[3]))
        raise NoteError("this is not a checkpoint: it needs lines of origin, size and root hash")


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(_ED25519 + self.public).decode()}"

    @classmethod
    def parse(cls, text: str) -> "VerifierKey":
        if found := re.fullmatch(_KEY, text.strip()):
            key = cls(found[1], b64decode(found[3])[1:])
            if str(key) == found[0]:
                return key
        raise NoteError("this is not a verifier key, which looks like NAME+1a2b3c4d+BASE64")

    def signed_text(self, note: str) -> str:
        """The note's text, if this key signed it. Other keys' signatures are passed over."""
        text, _, signatures = note.rpartition("\n\n")
        text += "\n"
        for line in signatures.split("\n"):
            found = re.fullmatch(r"— (\S+) ([A-Za-z0-9+/]{91}=)", line)
            if found and found[1] == self.name and (blob := b64decode(found[2]))[:4] == self.id:
                try:
                    Ed25519PublicKey.from_public_bytes(self.public).verify(blob[4:], text.encode())
                except (InvalidSignature, ValueError):
                    raise NoteError("its signature does not match its text") from None
                return text
        raise NoteError(f"it is not signed by the key {self.name}+{self.id.hex()}")

    def open(self, note: str) -> Checkpoint:
        checkpoint = Checkpoint.parse(self.signed_text(note))
        if checkpoint.origin != self.name:
            raise NoteError(f"it is of another log, {checkpoint.origin}")
        return checkpoint


class SigningKey:
    """Written as Go's sumdb/note writes one. Its name is also the log's origin."""

    def __init__(self, name: str, private: Ed25519PrivateKey) -> None:
        self._private = private
        self.verifier = VerifierKey(name, private.public_key().public_bytes_raw())

    @classmethod
    def generate(cls) -> "SigningKey":
        return cls(f"deciban/{token_hex(8)}", Ed25519PrivateKey.generate())

    @classmethod
    def parse(cls, text: str) -> "SigningKey":
        if found := re.fullmatch(rf"PRIVATE\+KEY\+{_KEY}", text.strip()):
            key = cls(found[1], Ed25519PrivateKey.from_private_bytes(b64decode(found[3])[1:]))
            if key.secret() == found[0]:
                return key
        raise NoteError("this is not a signing key, which looks like PRIVATE+KEY+NAME+1a2b3c4d+…")

    def secret(self) -> str:
        seed = b64encode(_ED25519 + self._private.private_bytes_raw()).decode()
        return f"PRIVATE+KEY+{self.verifier.name}+{self.verifier.id.hex()}+{seed}"

    def sign(self, size: int, root: bytes) -> str:
        text = str(Checkpoint(self.verifier.name, size, root))
        signature = b64encode(self.verifier.id + self._private.sign(text.encode())).decode()
        return f"{text}\n— {self.verifier.name} {signature}\n"
