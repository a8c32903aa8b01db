from pathlib import Path

import pyarrow.parquet as pq

from idiolect.corpus.pairs import read_text_index, sample_pairs
from idiolect.corpus.splits import as_table, split_authors
from idiolect.files import write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    settings, seed = snakemake.params.settings, snakemake.params.seed
    texts = read_text_index(Path(snakemake.input.corpus))
    split_of = split_authors((text.author for text in texts), settings["splits"], seed)
    pairs, counts = sample_pairs(texts, split_of, settings["pairs"], seed)
    pq.write_table(as_table(split_of), snakemake.output.splits)
    pq.write_table(pairs, snakemake.output.pairs)
    write_json(Path(snakemake.output.counts), counts)
