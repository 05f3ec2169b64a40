"""The container of binary glTF."""

import json
import struct
from typing import Any

Json = dict[str, Any]


def split(glb: bytes) -> tuple[Json, bytes]:
    """The document, and all the chunks after it."""
    (length,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + length]), glb[20 + length :]


def join(document: Json, rest: bytes) -> bytes:
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest
