"""The file of function words."""

import re
from pathlib import Path

from idiolect.corpus.decoding import decode
from idiolect.corpus.words import WORD
from idiolect.errors import IdiolectError


def read_function_words(path: Path) -> list[str]:
    """Words between spaces, commas or line breaks, in any case; `#` starts a comment."""
    text = re.sub(r"#[^\r\n]*", "", decode(path.read_bytes())).replace("\u2019", "'").lower()
    words = sorted({word.strip('"') for word in re.findall(r"[^\s,;]+", text)} - {""})
    if not words:
        raise IdiolectError(f"'function_words' names {path}, which holds no words.")
    for word in words:
        if not WORD.fullmatch(word):
            raise IdiolectError(
                f"{path} lists {word!r} as a function word, but it is not one word."
            )
    return words
