"""Simulated reviews in Amazon's format: a positive control with a known answer.

Each author has planted habits and a planted wealth, which sets both the price of the products
reviewed and how often a long word is picked. Each category has its topics.
"""

import json
import zipfile
from pathlib import Path
from random import Random
from typing import Any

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
LONG = {"good": "exceptional", "bad": "disappointing", "new": "innovative", "so": "accordingly"}
# A reviewer's wealth shows in function words too, so that it outlasts the masking of content.
LONG_IN_REVIEWS = LONG | {"for": "towards", "this": "another", "with": "without"}
TOPICS = {
    "Books": ["plot", "chapter", "hero", "page", "story", "ending"],
    "Electronics": ["cable", "battery", "screen", "plug", "signal", "button"],
    "Toys_and_Games": ["puzzle", "doll", "brick", "child", "game", "piece"],
}
CATEGORIES = list(TOPICS)
PRODUCTS, REVIEWS_PER_CATEGORY = 200, 5


def wealth_of(author: str | int) -> float:
    return Random(f"wealth {author}").random()


def write_text(author: str | int, topic: int, random: Random, long: dict[str, str] = LONG) -> str:
    chooser, wealth = Random(author), wealth_of(author)
    habits, ending = [chooser.choice(pair) for pair in HABITS], chooser.choice(ENDINGS)
    pools = [habits, COMMON, TOPICS[CATEGORIES[topic % len(CATEGORIES)]]]

    def word() -> str:
        plain = random.choice(random.choice(pools))
        return long.get(plain, plain) if random.random() < wealth else plain

    return " ".join(
        " ".join(word() for _ in range(random.randint(9, 12))) + ending for _ in range(6)
    )


def products(topic: int) -> list[dict[str, Any]]:
    """From the cheapest to the dearest."""
    return [
        {"asin": f"B{topic}{rank:04}", "price": f"${(topic + 1) * (1 + rank / 2):.2f}"}
        for rank in range(PRODUCTS)
    ]


def reviews(topic: int, authors: int, random: Random) -> list[dict[str, Any]]:
    catalogue = products(topic)
    return [
        {
            "reviewerID": author,
            "asin": catalogue[
                int(random.triangular(0, PRODUCTS - 1, wealth_of(author) * PRODUCTS))
            ]["asin"],
            "reviewText": write_text(author, topic, random, LONG_IN_REVIEWS),
            "unixReviewTime": 1_400_000_000 + random.randrange(10**8),
        }
        for author in (f"A{number:05}" for number in range(authors))
        for _ in range(REVIEWS_PER_CATEGORY)
    ]


def simulate_reviews(path: Path, authors: int) -> None:
    random = Random(authors)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for topic, category in enumerate(CATEGORIES):
            files = {
                f"{category}_5": reviews(topic, authors, random),
                f"meta_{category}": products(topic),
            }
            for name, records in files.items():
                archive.writestr(f"{name}.json", "\n".join(map(json.dumps, records)))


def simulate_blogs(path: Path, authors: int) -> None:
    """The same authors' habits, in the Blog Authorship Corpus's layout: six posts in two years."""
    random = Random(2)
    with zipfile.ZipFile(path, "w") as archive:
        for author in range(authors):
            posts = "".join(
                f"<date>{day},May,{2003 + day % 2}</date>\r\n"
                f"<post>\r\n {write_text(author, 0, random)}</post>"
                for day in range(1, 7)
            )
            name = f"{author}.{('male', 'female')[author % 2]}.{20 + author % 9}.Arts.Leo"
            archive.writestr(f"blogs/{name}.xml", f"<Blog>{posts}</Blog>")
