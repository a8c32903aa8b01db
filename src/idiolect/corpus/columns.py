"""Which column of a table holds what."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from idiolect.errors import IdiolectError, nearest, option

AUTO = "auto"
Cells = list[str]
Columns = Mapping[str, str | None]  # for each field a name, AUTO, or None
# The first that a table has is taken.
USUAL_NAMES = {
    "author": "author author_name screen_name user_screen_name username user_name user_username "
    "author_username user handle member_name speaker speaker_name writer sender from author_id "
    "user_id speaker_id reviewerid reviewer poster account creator creator_name creator_id "
    "name from_name sender_name from_id sender_id user_login author_login author_handle "
    "account_acct owner_display_name owner_user_id author_display_name owner_username by",
    "text": "text body content full_text tweet tweet_text message comment post speech reviewtext "
    "review_text review utterance essay selftext text_original text_display",
    "domain": "domain subreddit forum category genre topic channel",
    "time": "time_parsed time created_at created_utc timestamp datetime date sitting_date created "
    "published posted posted_at unixreviewtime year published_at created_time creation_date",
    "thread": "thread thread_id conversation_id link_id document document_id doc_id",
    "item": "item item_id product product_id asin",
    "price": "price",
}
# A Reddit post's text beside a comment's, and YouTube's HTML beside what was typed.
SECOND_TEXTS = ("selftext", "textdisplay")
NEEDED = ("author", "text", "item", "price")  # unless a study sets them to None
# A column such as `speaker_id` identifies the people of `speaker` and of `speaker_name`.
PERSON = re.compile(
    "(author|user|speaker|sender|from|member|reviewer|account|poster|writer|owner|creator)?"
    "(|name|username|screenname|handle|login|acct|displayname|fullname|realname|nickname)"
)
ID_ENDINGS = ("idstr", "id", "userid", "channelidvalue", "channelid")
HANDLES = ("username", "screenname", "handle", "login", "acct")  # no two people have the same


class NoAuthorColumn(IdiolectError):
    """A table of texts that may be unsigned."""


def column_key(name: str) -> str:
    """Names match whatever their case and punctuation, so `Screen Name` is `screen_name`."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def bare(name: str) -> str:
    return column_key(name[:200]).replace("_", "")


def find_columns(keys: Sequence[str], field: str, wanted: str | None) -> list[str]:
    """Those of the keys that may hold the field, the likeliest first."""
    names = USUAL_NAMES[field].split() if wanted == AUTO else [column_key(wanted)] if wanted else []
    by_bare = {key.replace("_", ""): key for key in keys}
    found = (by_bare.get(name.replace("_", "")) for name in names)
    return list(dict.fromkeys(filter(None, found)))


def is_header(cells: Cells, columns: Columns) -> bool:
    keys = [column_key(cell) for cell in cells if len(cell) < 200]
    return all(
        find_columns(keys, field, columns[field]) for field in ("author", "text") if columns[field]
    )


def column_option(field: str) -> str:
    """For a message. A study's key is not spelt as the flag and the keyword are."""
    return f"{option(f'{field}_column')} (`columns.{field}` in a study)"


def _advice(field: str) -> str:
    return f"Name it with {column_option(field)}."


def no_header(rows: Iterable[Cells], columns: Columns, where: str) -> IdiolectError:
    """Speaks of the row that looks most like a header."""

    def found(cells: Cells) -> list[str]:
        keys = [*map(column_key, cells)]
        return [field for field in ("author", "text") if find_columns(keys, field, columns[field])]

    likeliest = max(rows, key=lambda cells: (len(found(cells)), len(cells) > 1), default=[])
    field = "text" if "author" in found(likeliest) else "author"
    keys, wanted = [column_key(cell)[:40] for cell in likeliest[:30]], columns[field]
    missing = f"{field} column" if wanted == AUTO else f"column '{wanted}'"
    hint = _advice(field) if wanted == AUTO else nearest(column_key(wanted or ""), keys)
    error = NoAuthorColumn if (field, wanted) == ("author", AUTO) else IdiolectError
    return error(f"{where} has no {missing} among: {', '.join(keys) or 'nothing'}. {hint}")


def choose_columns(keys: Cells, columns: Columns, where: str) -> dict[str, int]:
    """The position of each field that the table has."""
    chosen: dict[str, int] = {}
    for field in sorted(columns, key=lambda field: columns[field] == AUTO):
        wanted, taken = columns[field], [keys[place] for place in chosen.values()]
        free = [key for key in keys if wanted != AUTO or key not in taken]
        found = find_columns(free, field, wanted)
        rivals = [key for key in found if bare(key) not in SECOND_TEXTS]
        if field == "text" and len(rivals) > 1 and found[0] != "text":
            raise IdiolectError(
                f"In {where} the text may be {' or '.join(found)}. {_advice(field)}"
            )
        if field == "time" and found[:1] == ["time"] and "date" in found:
            found = ["date"]  # beside a date, `time` is the time of day
        if found and keys.count(found[0]) > 1:
            raise IdiolectError(f"{where} names the column '{found[0]}' twice. Rename one.")
        if found:
            chosen[field] = keys.index(found[0])
        elif wanted not in (AUTO, None) or (wanted and field in NEEDED):
            hint = nearest(column_key(wanted or ""), keys)
            raise IdiolectError(f"{where} has no column '{wanted}' for the {field}. {hint}")
    return chosen | _name_and_id(keys, chosen, columns["author"] == AUTO)


def _name_and_id(keys: Cells, chosen: dict[str, int], auto: bool) -> dict[str, int]:
    """The author's column may hold names, with ids beside them, or ids, with names beside them."""
    if "author" not in chosen:
        return {}
    free = {bare(key): place for place, key in enumerate(keys) if place not in chosen.values()}
    author = bare(keys[chosen["author"]])
    if person := PERSON.fullmatch(author):
        unspecific = person[1] in (None, "author", "user")
        for stem in filter(None, [person[1], *(("author", "user") if unspecific else ())]):
            for name in (stem + ending for ending in ID_ENDINGS):
                if name in free:
                    handle = next((free[stem + end] for end in HANDLES if stem + end in free), None)
                    shown = chosen["author"] if handle is None or not auto else handle
                    return {"author": shown, "author_id": free[name]}
    elif auto and author.endswith("id"):
        for name, place in free.items():
            person = PERSON.fullmatch(name)
            is_title = (author, name) == ("creatorid", "name")  # what was created has the name
            if person and person[2] and author.startswith(person[1] or "") and not is_title:
                return {"author": place, "author_id": chosen["author"]}
    return {}
