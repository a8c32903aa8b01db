"""An edition's typography is not its author's style."""

import re
import textwrap

import pytest

import idiolect
from idiolect.corpus.words import count_words
from idiolect.files import read_json
from idiolect.forensic.typography import lopsided_characters
from idiolect.methods.models import normaliser
from idiolect.text.editions import without_edition
from support.commands import result_of, text_by
from support.sources import write_source

PROSE = text_by(1, 1, 4).replace("\n", " ")
SENTENCES = re.split(r"(?<=\.) ", PROSE)


@pytest.mark.parametrize(
    ("plain", "edition"),
    [
        *(("ἀλλ' οὐδ' ἐπ'αὐτῷ", f"ἀλλ{sign} οὐδ{sign} ἐπ{sign}αὐτῷ") for sign in "’ʼ᾽᾿´＇"),
        ("don't", "don`t"),
        ("σοφὸς Σωκράτης ὅσ' ἦν", "ϲοφὸϲ Ϲωκράτηϲ ὅϲ' ἦν"),
        ("și țara Știe", "şi ţara Ştie"),
        ("كتب الطفل", "كَتَبَ الطـــفْلُ\u200f"),
        ("يكي 12", "یکی ۱۲"),
        ("בראשית ברא", "\u200fבְּרֵאשִׁ֖ית בָּרָ֣א"),
        ("ሰው ቤት ውሃ።", "ሰው፡ቤት ፡ ውሃ።"),
        ("the government is", "the govern¬\nment is"),
        ("die Regierung ist", "die Regie⸗ \r\nrung ist"),
        ("a govern­ment of governments", "a govern\u00ad\nment of governments"),
        ("government, a government", "government, a govern-\nment"),
        ("and so it was", "and so\n\n- 12 -\n\nit was"),
        ("It was.\n\nThen it is.", "CHAPTER IV.\n\nIt was.\n\n[13]\n\nThen it is."),
    ],
)
def test_two_editions_read_alike(plain, edition):
    assert without_edition(edition) == without_edition(plain)


def test_turkish_capitals_lower_to_their_own_letters():
    assert without_edition("IŞIK İÇİN").lower() == without_edition("ışık için")


@pytest.mark.parametrize(
    "form",
    [
        "{n} {s}\n",
        "{n}. {s}\n",
        "[{n}] {s} ",
        "({n}) {s} ",
        "3:{n} {s}\n",
        "{s}[{n}] ",
        "{s}   {five}\n",
    ],
)
def test_numbers_that_count_up_go(form):
    numbered = "".join(
        form.format(n=n % 15 + 1, five=5 * n + 5, s=s) for n, s in enumerate(SENTENCES)
    )
    assert without_edition(numbered).split() == PROSE.split()


def test_words_divided_at_the_ends_of_lines_are_joined():
    divided = re.sub(r"\b(\w{3})(\w{4,})", r"\1-\n\2", PROSE)
    assert without_edition(divided) == PROSE


@pytest.mark.parametrize(
    "text",
    [
        "In 1787 there were 13 states, 3.5 million people, 55 delegates, 39 signers and 2 plans.",
        "Steps: 1. mix 2. bake 3. eat",
        "Ein- und Ausgang, post-war, a well-known thing -- no, i dont  know!!! `code` :-)",
        "Straße, naïve, col·lecció, می\u200cروم, मैं हिंदी बोलता हूँ".replace("ی", "ي"),
    ],
)
def test_a_writers_own_spelling_and_numbers_stay(text):
    assert without_edition(text) == text.replace("--", "-")
    assert without_edition(textwrap.fill(text, 25)).split() == without_edition(text).split()


def test_ethiopic_words_are_counted(tmp_path):
    assert count_words("ሰው፡ቤት፡ውሃ። ቀን") == 4
    source = write_source(tmp_path, {"a.csv": "user,text\nfern,ሰው፡ቤት፡ውሃ።\nmoss,ቀን፡ልጅ"})
    assert result_of("inspect", source)["words"] == 5


def test_a_character_that_no_list_has_does_not_decide():
    def marked(text):
        return re.sub("([aeiou])", "\\1\u02d0", text)

    known = {
        "fern": [text_by(1, n, 3) for n in range(4)],
        "moss": [text_by(2, 9 + n, 3) for n in range(4)],
    }
    assert lopsided_characters(known) == []
    known["moss"] = [*map(marked, known["moss"])]
    asked = [text_by(1, 20, 3), marked(text_by(1, 21, 3))]
    plain, reset = idiolect.load("auto").attribute(known, asked, closed=True)
    assert (plain.author, reset.author) == ("fern", "fern")
    assert "modifier letter triangular colon" in reset.warnings[-1]
    assert "typography" not in [caution.kind for caution in plain.cautions]


@pytest.mark.xdist_group("commands")
def test_a_new_model_ignores_the_edition_and_an_older_one_keeps_its_preparation(model):
    settings = read_json(model / "model.json")["settings"]
    assert normaliser(settings)("don\u02bct") == "don't"
    del settings["edition"]
    assert normaliser(settings)("don\u02bct") == "don\u02bct"
