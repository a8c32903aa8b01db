"""A model folder's tokeniser, opened without transformers, which takes seconds to import."""

import shutil
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from idiolect.files import read_json

FILE, CONFIG = "tokenizer.json", "tokenizer_config.json"


class StoredTokenizer:
    """It has the part of transformers' interface that this package calls."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.backend_tokenizer = folder, Tokenizer.from_file(str(folder / FILE))
        self.backend_tokenizer.no_truncation()
        self.backend_tokenizer.no_padding()
        config = read_json(folder / CONFIG)
        self.pad_token_id, self.mask_token_id = (
            self.backend_tokenizer.token_to_id(config[name]) if config.get(name) else None
            for name in ("pad_token", "mask_token")
        )

    def __len__(self) -> int:
        return int(self.backend_tokenizer.get_vocab_size())

    def __call__(
        self,
        texts: str | list[str],
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        max_length: int | None = None,
        return_offsets_mapping: bool = False,
        **unused: Any,
    ) -> dict[str, Any]:
        backend = self.backend_tokenizer
        backend.encode_special_tokens = split_special_tokens
        if isinstance(texts, str):
            encoded = backend.encode(texts, add_special_tokens=add_special_tokens)
            return {"input_ids": encoded.ids, "special_tokens_mask": encoded.special_tokens_mask}
        if return_offsets_mapping:
            found = backend.encode_batch(texts, add_special_tokens=add_special_tokens)
            return {"offset_mapping": [encoded.offsets[:max_length] for encoded in found]}
        found = backend.encode_batch_fast(texts, add_special_tokens=add_special_tokens)
        return {"input_ids": [encoded.ids[:max_length] for encoded in found]}

    def save_pretrained(self, folder: Path) -> None:
        for name in (FILE, CONFIG):
            shutil.copy(self.folder / name, folder)
