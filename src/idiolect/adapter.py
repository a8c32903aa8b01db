"""Any model that embeds, as a module of sentence-transformers. Exported folders name this class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from sentence_transformers.sentence_transformer.modules import InputModule

from idiolect.api import Model
from idiolect.methods.export import copy_model


class SentenceModule(InputModule):
    save_in_root = False  # the model's card would replace the library's

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = Model(folder)

    def preprocess(
        self, inputs: Sequence[Any], prompt: str | None = None, **_: Any
    ) -> dict[str, Any]:
        return {"texts": [prompt + text for text in inputs] if prompt else list(inputs)}

    def forward(self, features: dict[str, Any], **_: Any) -> dict[str, Any]:
        features["sentence_embedding"] = torch.from_numpy(self.model.embed(features["texts"]))
        return features

    def get_embedding_dimension(self) -> int:
        return int(self.model.embed([]).shape[1])

    def save(self, output_path: str, *_: Any, **__: Any) -> None:
        if Path(output_path).resolve() != self.model.folder.resolve():
            copy_model(self.model.folder, Path(output_path))

    @classmethod
    def load(cls, model_name_or_path: str, subfolder: str = "", *_: Any, **options: Any) -> Self:
        wanted = ("token", "cache_folder", "revision", "local_files_only")
        source = {name: options[name] for name in wanted if name in options}
        return cls(Path(cls.load_dir_path(model_name_or_path, subfolder=subfolder, **source) or ""))
