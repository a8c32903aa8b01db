from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from idiolect.corpus.pairs import read_text_index, sample_pairs, split_authors
from idiolect.corpus.schema import CORPUS
from idiolect.corpus.simulated import write_text
from idiolect.nn.pretrained import load_tokenizer
from idiolect.workflow.pipeline import Task
from support.project import defaults


@pytest.fixture(scope="session")
def tokenizer(encoder_folder):
    return load_tokenizer(encoder_folder)


@pytest.fixture
def task_for(tmp_path, encoder_folder, hardware):
    """Makes a training task on simulated authors with four texts each, once for each device."""

    def make(author_count):
        random, authors = Random(0), [f"a{number}" for number in range(author_count)]
        rows = [
            {"text_id": number, "author": author, "text": write_text(author, 0, random)}
            for number, author in enumerate(authors * 4)
        ]
        corpus, pairs = tmp_path / "corpus.parquet", tmp_path / "pairs.parquet"
        pq.write_table(pa.Table.from_pylist(rows, CORPUS), corpus)
        split_of = split_authors(authors, {"train": 0.4, "dev": 0.3, "test": 0.3}, 0)
        table, _ = sample_pairs(read_text_index(corpus), split_of, defaults("pairs"), 0)
        pq.write_table(table, pairs)
        output, checkpoints = tmp_path / "model", tmp_path / "checkpoints"
        return Task(corpus, pairs, [encoder_folder], output, checkpoints, 0, hardware, 0)

    return make


@pytest.fixture
def task(task_for):
    return task_for(20)
