"""Who says what in subtitles (SubRip, WebVTT), a CHAT transcript or a CoNLL-U treebank."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

import conllu

from idiolect.corpus.archives import CHAT, CONLLU, CUE_TIMES, SUBTITLES
from idiolect.corpus.markup import set_aside
from idiolect.errors import IdiolectError


@dataclass(frozen=True)
class Turn:
    text: str
    speaker: str | None = None
    is_code: bool = False  # the speaker has no name, and only a code that holds within the file
    part: int = 0  # of a file that has several documents
    time: datetime | None = None


# A cue's times, with its number or its name on the line above. pysubs2 takes WebVTT's notes and cue
# names for words, and webvtt-py drops what follows an empty line within a cue.
CUE = re.compile(rf"(?:(?<=\n\n).+\n|^[ \t]*\d+[ \t]*\n)?^{CUE_TIMES}.*\n?", re.M)
COMMENT = re.compile(r"(?<=\n\n)(?:NOTE|STYLE|REGION)(?!\S).*(?:\n.+)*")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
CUE_MARKUP = re.compile(
    r"<rt>[^<>]*|</?(?:[biucsv]|font|lang|ruby|rt)(?:[\s.][^<>]*)?>|<\d[\d:.]*>|\{(?:\\|[a-z]:)[^{}]*\}",
    re.I,
)
LABEL = re.compile(r"\[?([^\W\d][^:\[\]\n]{0,40}?)\]?: +")  # as Zoom writes a speaker
LABELLED = 0.9  # the share of cues that begin so, if those are speakers
# Captions for the deaf put sounds, and who is speaking, in capitals.
SOUND = re.compile(
    r"\[[^\[\]]*\]|♪[^♪]*(?:♪|$)|\([A-Z][A-Z ,'-]{4,}\)|^[A-Z][A-Z .]{1,30}:(?= .*[a-z])"
)
NEW_SPEAKER = re.compile(r"^(?:>>+|[-\u2013](?![-\d]))\s*")


def _cues(text: str) -> list[str]:
    text = re.sub(r"(?m)^[ \t]+$", "", text)
    return CUE.split(COMMENT.sub("", text) if text.lstrip().startswith("WEBVTT") else text)[1:]


def _speakers(cues: list[str]) -> set[str]:
    """Nearly every cue names its speaker, or else a few who take turns are named as they begin."""
    labels = [label[1] for label in map(LABEL.match, cues) if label]
    if len(labels) > 1 and len(labels) >= LABELLED * len(cues):
        return {*labels}
    names = [label for label in labels if label.istitle() or label.isupper()]
    take_turns = len(names) > len({*names}) > 1 and LABEL.match(cues[0])
    return {*names} if take_turns else set()


def _subtitles(text: str) -> Iterator[Turn]:
    cues = [cue for cue in map(str.strip, _cues(text)) if cue]
    speakers = _speakers(cues)
    is_rolling = bool(re.search(r"<\d[\d:.]*><c>", text))  # YouTube shows each line twice
    speaker, last = None, None
    for cue in cues:
        if (label := LABEL.match(cue)) and label[1] in speakers:
            speaker, cue = label[1], cue[label.end() :]
        for place, piece in enumerate(VOICE.split(cue)):
            if place % 2:
                speaker = html.unescape(piece).strip()
                continue
            for line in html.unescape(CUE_MARKUP.sub("", piece)).replace("\\N", "\n").split("\n"):
                if (line := NEW_SPEAKER.sub("", line.strip())) and not (
                    is_rolling and line == last
                ):
                    yield Turn(SOUND.sub(lambda sound: set_aside(sound[0]), line), speaker)
                    last = line


# After the CHAT manual. Repeated and corrected words were said, so they stay.
CHAT_CODES = {
    r"\x15[^\x15]*\x15|\[[^\[\]]*\]|\([\d:.]*\.[\d.]*\)": " ",  # times, comments and pauses
    r"(?<!\S)\+\S*?(\.\.\.|[.?!])(?!\S)": r"\1",  # the ends of an utterance
    r"(?<!\S)\+\S*": " ",  # links to the one before
    r"[<>⌈⌉⌊⌋↑↓°∆∇≈≋↗↘→⇗⇘∙^\u02c8\u02cc]|↫[^↫]*↫": "",
    r"(?<!\S)(?:&[=*+{}]\S*|0\S*|(?:xxx|yyy|www)\b)": " ",  # events, and what was not said or heard
    r"(?<!\S)&[-~]?|@[\w:$+&]+|\(\w+\)|(?<=\w):+": "",  # marks on a word, and its unspoken sounds
    r"(?<=\w)[_+](?=\w)": " ",
    r"[‡„]": ",",
    r"\s+": " ",
    r" (?=[.,?!;])": "",
}


def _chat(text: str) -> Iterator[Turn]:
    text = re.sub(r"\n[ \t]+", " ", text)  # a line that goes on
    names, time = dict[str, str](), None
    for listed in re.findall(r"(?m)^@Participants:(.*)", text):
        people = map(str.split, listed.split(","))  # a code, perhaps a name, and a role
        names |= {
            person[0]: person[1].replace("_", " ") for person in people if len({*person[1:]}) > 1
        }
    if date := re.search(r"(?m)^@Date:\s*(\S+)", text):
        with suppress(ValueError):
            time = datetime.strptime(date[1], "%d-%b-%Y")
    for code, words in re.findall(r"(?m)^\*([^\s:]+):(.*)", text):
        for pattern, replacement in CHAT_CODES.items():
            words = re.sub(pattern, replacement, words)
        said = words.strip() if re.search(r"\w", words) else ""
        yield Turn(said, names.get(code, code), is_code=code not in names, time=time)


def _written(sentence: conllu.TokenList) -> str:
    """A token such as `3-4 del` stands for the words that it spans, and `3.1` for none."""
    pieces, spanned = [], 0
    for token in sentence:
        if isinstance(number := token["id"], tuple):
            if number[1] == ".":
                continue
            spanned = number[2]
        elif number <= spanned:
            continue
        is_joined = (token.get("misc") or {}).get("SpaceAfter") == "No"
        pieces.append(token["form"] + " " * (not is_joined))
    return "".join(pieces).strip()


def _treebank(text: str) -> Iterator[Turn]:
    part, author = 0, None
    for sentence in conllu.parse_incr(io.StringIO(text)):
        notes = {key.removeprefix("meta::"): note for key, note in sentence.metadata.items()}
        if notes.keys() & {"newdoc", "newdoc id"}:
            part, author = part + 1, None
        author = notes.get("author") or author
        speaker = notes.get("speaker") or notes.get("speaker_id") or author
        yield Turn(notes.get("text") or _written(sentence), speaker, part=part)


READERS = {SUBTITLES: _subtitles, CHAT: _chat, CONLLU: _treebank}


def turns_in(text: str, kind: str, where: str) -> list[Turn]:
    """What one speaker says until another speaks is one turn."""
    try:
        pieces = [*READERS[kind](re.sub(r"\r\r?\n|\r", "\n", text))]
    except (conllu.exceptions.ParseException, KeyError, TypeError) as error:
        raise IdiolectError(f"{where} seems to be {kind}, but is damaged: {error}") from None
    return [
        replace(rest, text=" ".join(piece.text for piece in same if piece.text))
        for rest, same in groupby(pieces, lambda piece: replace(piece, text=""))
    ]
