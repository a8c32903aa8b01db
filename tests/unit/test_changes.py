"""Changes of author within a document, on simulated writers."""

import json
from random import Random

import numpy as np
import pytest
from lxml import html

import idiolect
from idiolect.corpus.simulated import write_text
from idiolect.forensic.changes import paragraphs_of
from support.commands import GREEK, call, result_of, write_posts

pytestmark = pytest.mark.xdist_group("changes")
AUTO = idiolect.load("auto")


def document(authors, seed, subjects=None):
    random = Random(seed)
    subjects = subjects or [0] * len(authors)
    return [
        write_text(author, subject, random)
        for author, subject in zip(authors, subjects, strict=True)
    ]


@pytest.fixture(scope="module")
def finder():
    def texts(author):
        return {
            f"s{n}": [
                " ".join(document([author] * 2, f"{author} {n} {k}", [n] * 2)) for k in range(2)
            ]
            for n in range(3)
        }

    return AUTO.change_finder({author: texts(author) for author in range(60)})


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [("a\nb\n", ["a", "b"]), ("a\r\nb\r\n \r\n\r\nc", ["a\nb", "c"]), (" ", [])],
)
def test_paragraphs_are_between_blank_lines_or_else_lines(text, paragraphs):
    assert paragraphs_of(text) == paragraphs


def test_changes_are_found_and_a_returning_writer_is_known(finder):
    found = [
        AUTO.changes(document([n, n, n + 500, n + 500, n], n), finder) for n in range(100, 140)
    ]
    assert np.mean([one.changes == [0, 1, 0, 1] for one in found]) > 0.6
    assert np.mean([one.writers == [1, 1, 2, 2, 1] for one in found]) > 0.5
    stated = np.array([one.probabilities for one in found])
    assert stated[:, 1::2].mean() > 0.8 > 0.2 > stated[:, ::2].mean()
    assert found[0].table.index.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("paragraphs", [3, 12])
def test_a_change_of_subject_is_seldom_claimed_for_one_of_author(finder, paragraphs):
    subjects = [*range(paragraphs)]
    found = [AUTO.changes(document([n] * paragraphs, n, subjects), finder) for n in range(200, 300)]
    assert np.mean([any(one.changes) for one in found]) <= 0.1


def test_what_cannot_be_weighed_claims_no_change(finder):
    mixed = document([1, 1, 1, 2, 2, 2], 0)
    alone = AUTO.changes("\n".join(mixed))
    assert (alone.changes, alone.probabilities, np.argmax(alone.scores)) == ([0] * 5, None, 2)
    kinds = [
        AUTO.changes(text, finder).cautions[0].kind
        for text in (mixed[0], "...\n?", [GREEK, GREEK[::-1]])
    ]
    assert kinds == ["one_paragraph", "no_words", "other_language"]
    with pytest.raises(idiolect.IdiolectError, match="needs 10 authors"):
        AUTO.changes(mixed, {n: document([n, n], n) for n in range(5)})


@pytest.mark.parametrize("kind", ["corpus", "solved"])
def test_the_command_and_its_page(tmp_path, files, kind):
    reference = write_posts(tmp_path / "posts.csv", range(30))
    if kind == "solved":
        (reference := tmp_path / "solved").mkdir()
        for n in range(90):
            changes = Random(n).choices([0, 1], k=3)
            paragraphs = document([f"{n} {k}" for k in np.cumsum([0, *changes])], n)
            (reference / f"problem-{n}.txt").write_text("\n".join(paragraphs))
            (reference / f"truth-problem-{n}.json").write_text(json.dumps({"changes": changes}))
    paragraphs = document([901, 901, 902, 902], 1)
    paragraphs[0] += " <script>x</script> {{ 7*7 }}"
    given = files(**{"a.txt": "\r\n\r\n".join(paragraphs).encode("utf-16"), "b.txt": paragraphs[1]})
    command = ["changes", "auto", *given, "--reference", reference]
    first, second = result_of(*command, "--report", page := tmp_path / "page.html")
    assert (np.argmax(first["probabilities"]), second["changes"]) == (1, [])
    shown = html.fromstring(page.read_text())
    assert [p.find("br").tail for p in shown.find_class("stretch")][:4] == paragraphs
    claimed, unclaimed = (answer.text for answer in shown.find_class("answer"))
    assert claimed.startswith("Changes of author: 1") == any(first["changes"])
    assert "does not show that one person wrote it all" in unclaimed
    assert (len(shown.xpath("//img")), shown.xpath("//script")) == (1, [])
    assert "no change is claimed" in call("changes", "auto", given[0])
