from collections import Counter
from random import Random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from idiolect.corpus.database import Limits
from idiolect.corpus.filters import filter_corpus
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.schema import CORPUS
from idiolect.errors import IdiolectError
from support.project import defaults


def corpus(seed, domains="wxyz"):
    random = Random(seed)
    return [
        {
            "text_id": number,
            "author": f"a{random.randrange(30)}",
            "domain": random.choice(domains),
            "text": random.choice([" ", "  ", "\n"]).join(["é"] * random.randint(47, 56)),
        }
        for number in range(700)
    ]


def filtered(tmp_path, rows, seed=0, **settings):
    source, output, funnel = tmp_path / "cleaned.parquet", tmp_path / "eligible.parquet", Funnel()
    pq.write_table(pa.Table.from_pylist(rows, CORPUS), source)
    funnel.add("before", len(rows), 30)
    filter_corpus(source, output, funnel, defaults("filters") | settings, seed, Limits())
    return pd.read_parquet(output), funnel.rows


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_filter_against_brute_force(tmp_path, seed):
    rows = corpus(seed)
    long = [row for row in rows if len(row["text"].split()) >= 50]
    cells = Counter((row["author"], row["domain"]) for row in long)
    domains = Counter(author for (author, _), count in cells.items() if count >= 5)
    expected = [
        row["text_id"]
        for row in long
        if cells[row["author"], row["domain"]] >= 5 and domains[row["author"]] >= 2
    ]
    eligible, funnel = filtered(tmp_path, rows)
    assert eligible.text_id.tolist() == expected
    assert sum(step["texts_dropped"] for step in funnel) == len(rows) - len(expected)
    assert funnel[-1]["authors"] == eligible.author.nunique()


def test_maxima_keep_a_sample_that_the_seed_decides(tmp_path):
    limits = {"min_texts_per_domain": 1, "max_texts_per_domain": 1, "max_authors": 8}
    limits |= {"min_domains": 3, "max_domains": 3}
    first, again, other = (filtered(tmp_path, corpus(0), seed, **limits)[0] for seed in (1, 1, 2))
    assert first.groupby("author").domain.agg(["size", "nunique"]).values.tolist() == [[3, 3]] * 8
    assert first.equals(again)
    assert set(first.author) != set(other.author)


def test_a_corpus_without_domains_is_not_asked_for_two(tmp_path):
    eligible, funnel = filtered(tmp_path, corpus(0, domains=[None]))
    assert eligible.author.nunique() == 30
    assert "filters.min_domains (not applied: no domains)" in [step["step"] for step in funnel]


def test_the_filter_that_left_too_little_is_named(tmp_path):
    with pytest.raises(IdiolectError, match=r"'filters.min_domains = 5' went from \d+ .* to 0 "):
        filtered(tmp_path, corpus(0), min_domains=5)


def test_texts_without_spaces_are_long_enough_by_their_characters(tmp_path):
    rows = [row | {"text": "雨" * (98 + row["text_id"] % 2)} for row in corpus(0)]  # 49 or 50 words
    eligible, _ = filtered(tmp_path, rows, min_texts_per_domain=1, min_domains=1)
    assert eligible.text_id.tolist() == list(range(1, 700, 2))
