"""Simulated corpora in the real formats. Each author has planted habits; each domain, topics."""

import gzip
import json
import zipfile
from random import Random

# An author always picks the same side of each.
HABITS = [
    ("and", "&"),
    ("I", "i"),
    ("very", "really"),
    ("because", "cos"),
    ("colour", "color"),
    ("but", "though"),
    ("okay", "OK"),
    ("you", "u"),
    ("maybe", "perhaps"),
    ("while", "whilst"),
]
ENDINGS = [".", "!", "...", "!!"]
COMMON = ["the", "a", "it", "was", "is", "this", "for", "with", "not", "so", "good", "bad", "new"]
TOPICS = [
    ["plot", "chapter", "hero", "page", "story", "ending"],
    ["cable", "battery", "screen", "plug", "signal", "button"],
    ["puzzle", "doll", "brick", "child", "game", "piece"],
]
CATEGORIES = ["Books", "Electronics", "Toys_and_Games"]


def write_text(author, topic, random):
    own = Random(author)
    habits, ending = [own.choice(pair) for pair in HABITS], own.choice(ENDINGS)
    pools = [habits, COMMON, TOPICS[topic % len(TOPICS)]]
    sentences = [
        " ".join(random.choice(random.choice(pools)) for _ in range(random.randint(9, 12))) + ending
        for _ in range(6)
    ]
    return " ".join(sentences)


def _write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(record) + "\n" for record in records)
    path.write_bytes(gzip.compress(lines.encode(), mtime=0))


def write_amazon(folder, authors, categories=CATEGORIES, shuffle_authors=False, seed=0):
    """The 2018 layout: five reviews an author in each category, and the products' prices."""
    random = Random(seed)
    for topic, category in enumerate(categories):
        writers = [f"A{number:05}" for number in range(authors) for _ in range(5)]
        credited = random.sample(writers, len(writers)) if shuffle_authors else writers
        items = [f"B{topic}{number:04}" for number in range(200)]
        reviews = [
            {
                "overall": 5.0,
                "reviewerID": name,
                "asin": random.choice(items),
                "reviewText": write_text(writer, topic, random),
                "unixReviewTime": 1_400_000_000 + random.randrange(10**8),
            }
            for writer, name in zip(writers, credited, strict=True)
        ]
        _write_lines(folder / "categoryFilesSmall" / f"{category}_5.json.gz", reviews)
        prices = [{"asin": item, "price": f"${random.uniform(1, 99):.2f}"} for item in items]
        _write_lines(folder / "metaFiles2" / f"meta_{category}.json.gz", prices)


def write_convokit(folder, authors, subreddits):
    random = Random(1)
    groups = ["0~-~Zz", "a~-~zz"]
    for topic, name in enumerate(subreddits):
        utterances = [
            {
                "id": f"{name}{author}{number}",
                "speaker": f"user{author}",
                "conversation_id": f"{name}-{random.randrange(500)}",
                "timestamp": 1_400_000_000,
                "text": write_text(f"user{author}", topic, random) if number else "short",
                "meta": {"subreddit": name},
            }
            for author in range(authors)
            for number in range(3)
        ]
        path = folder / "corpus-zipped" / groups[name[0].islower()] / f"{name}.corpus.zip"
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("utterances.jsonl", "\n".join(map(json.dumps, utterances)))
            archive.writestr("speakers.json", "{}")
    (folder / "subreddit-groupings.txt").write_text("\n".join(groups))


def write_blogs(path, authors):
    random = Random(2)
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for author in range(authors):
            posts = "".join(
                f"<date>{day},May,2004</date>\r\n<post>\r\n {write_text(author, 0, random)}</post>"
                for day in range(1, 7)
            )
            archive.writestr(f"blogs/{author}.male.25.Arts.Leo.xml", f"<Blog>{posts}</Blog>")
