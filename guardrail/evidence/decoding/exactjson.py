"""JSON with no digit and no repeated key lost, at close to orjson's speed."""

import json
import re
from typing import Any

import orjson

from .values import integer, mapping, real, too_deep

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.eE", b"0" * 12)
_TOO_LONG_FOR_A_FLOAT = b"0" * 17
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_CAREFUL = json.JSONDecoder(parse_float=real, parse_int=integer, object_pairs_hook=mapping, strict=False)


def read_json(text: str) -> Any:
    """Parse JSON, with NaN and Infinity, or raise `ValueError`."""
    try:
        raw = text.encode()
        if _TOO_LONG_FOR_A_FLOAT not in raw.translate(_DIGITS_AS_ZEROS):
            data = orjson.loads(raw)
            colons = raw.count(b":") + len(_ESCAPED_COLON.findall(raw))
            if orjson.dumps(data).count(b":") == colons:  # else a key was repeated
                return data
    except (ValueError, orjson.JSONEncodeError):
        pass
    try:
        return _CAREFUL.decode(text)
    except RecursionError:
        return too_deep()
