"""Finding the records of a JSON file, however deep they lie, and making them a table's rows."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from idiolect.corpus.columns import AUTO, Cells, Columns, bare, column_key, find_columns
from idiolect.corpus.rows import as_text

RECORDS_FOR_KEYS, DEEPEST = 2000, 12
Flat = dict[str, Any]
Place = tuple[str, ...]  # the keys that lead to a record
Lineage = tuple[tuple[Place, Flat], ...]  # a record, after all the objects that hold it
Layout = dict[str, tuple[int, str]]  # for each column, its level in the lineage and its key there
# Keys under which a record cites others, and keys under which even a single object is a reply.
CITED = re.compile(r"quot|referenc|retweet|reblog|repost|attach|embed|parent|reply_?to|edit", re.I)
REPLIES = re.compile(r"repl(y|ies)|answers?|responses?|child(ren)?|comments", re.I)
SHARED_BY_REPLIES = ("domain", "thread", "item", "price")


def _is_collection(value: Any) -> bool:
    """A list, or an object that holds records under their ids."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    if len(value) < 2 or not all(isinstance(entry, dict) for entry in value.values()):
        return False
    first, second = islice(value.values(), 2)
    return len(first.keys() & second.keys()) > 1


def _flat(record: Flat, prefix: str = "", depth: int = 0) -> Flat:
    """`{"user": {"name": ...}}` gives the column `user.name`."""
    flat: Flat = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < DEEPEST and not _is_collection(value):
            flat |= _flat(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _folded(place: Place, above: Lineage) -> tuple[Place, Lineage]:
    """A tree repeats its keys. Every round after the second counts as the second."""
    for size in range(1, len(place) // 3 + 1):
        if place[-3 * size :] == 3 * place[-size:]:
            return place[:-size], above[: -2 * size] + above[-size:]
    return place, above


def _walk(
    value: Any, stops: Collection[Place], place: Place = (), above: Lineage = ()
) -> Iterator[tuple[Lineage, Any]]:
    """Each possible record, after its lineage. Those at `stops` are not looked into."""
    if len(place) > DEEPEST:
        return
    if _is_collection(value):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _walk(entry, stops, place, above)
    elif isinstance(value, dict):
        yield (lineage := (*above, (place, _flat(value)))), value
        for key, inner in value.items() if place not in stops else ():
            if isinstance(inner, dict | list):
                yield from _walk(inner, stops, *_folded((*place, key), lineage))
    elif place in stops:
        yield (*above, (place, {})), value


def _holds(key: str, field: str, columns: Columns) -> bool:
    return bool(find_columns([column_key(key)], field, columns[field]))


def _key_of(field: str, wanted: str | None, place: Place, keys: Flat) -> tuple[str, str] | None:
    """The column's name, which the user may have given as its whole path, and its key."""
    if wanted and wanted != AUTO:
        for key in keys:
            if bare(name := ".".join([*place, key])) == bare(wanted):
                return name, key
    by_column = {column_key(key): key for key in keys}
    usual = [by_column[found] for found in find_columns([*by_column], field, wanted)]
    return (usual[0], usual[0]) if usual else None


def _layout(place: Place, samples: dict[Place, Flat], columns: Columns) -> Layout:
    """Empty unless the records at `place` have a text, and they or their holders an author.

    A field that the records lack is taken from the nearest object that holds them.
    """
    layout = {key: (len(place), key) for key in samples[place]}
    lacking = dict(columns)
    for level in reversed(range(len(place) + 1)):
        here = samples[place[:level]]
        if level < len(place):
            here = {key: value for key, value in here.items() if not _is_collection(value)}
        for field, wanted in list(lacking.items()):
            if found := _key_of(field, wanted, place[:level], here):
                layout[found[0]] = level, found[1]
                del lacking[field]
                if field == "author" and level < len(place):  # with the id and the attributes
                    fields = columns.keys() - {"author"}
                    others = [
                        key for key in here if not any(_holds(key, f, columns) for f in fields)
                    ]
                    layout = {key: (level, key) for key in others} | layout
        if "text" in lacking:
            return {}
    return {} if "author" in lacking else layout


def _layouts(samples: dict[Place, Flat], columns: Columns) -> dict[Place, Layout]:
    """The likeliest records lie in a list, and name their author themselves."""

    def rank(place: Place) -> tuple[bool, bool, bool]:
        listed = [_is_collection(samples[place[:n]].get(key)) for n, key in enumerate(place)]
        signed = _key_of("author", columns.get("author"), place, samples[place])
        return any(listed), bool(signed), any(listed[-1:])

    found = {place: layout for place in samples if (layout := _layout(place, samples, columns))}
    best = max(map(rank, found), default=None)
    chosen = {place: layout for place, layout in found.items() if rank(place) == best}

    def shape(place: Place) -> tuple[object, ...] | None:
        """Where one entry of a list keeps its author and its text. None if it is unsigned."""
        text = _key_of("text", columns.get("text"), place, samples[place])
        for level in reversed(range(len(place) + 1)):
            holder = place[:level]
            if author := _key_of("author", columns.get("author"), holder, samples[holder]):
                return author, place[level:], text
            if holder and _is_collection(samples[holder[:-1]].get(holder[-1])):
                break
        return None

    # What opens a thread lies in no list, but has the same keys as its replies.
    alike = {*map(shape, chosen)} - {None}
    return {
        place: layout
        for place, layout in found.items()
        if place in chosen or (shape(place) in alike and not any(map(CITED.search, place)))
    }


def _reply_reader(layout: Layout, columns: Columns) -> Callable[[Any, Flat], Iterator[Flat]]:
    """Finds the rows of the replies within a record, under any key and at any depth."""
    by_column = {column_key(name): name for name in layout}
    name_of = {
        field: by_column[found[0]]
        for field, wanted in columns.items()
        if (found := find_columns([*by_column], field, wanted))
    }
    text_key = layout[name_of["text"]][1] if "text" in name_of else None

    @lru_cache(1 << 10)
    def keys_of_reply(keys: tuple[str, ...]) -> dict[str, str]:
        """For each column, its key in an object that has these. Empty if that is no reply."""
        own = {name: key for name, (_, key) in layout.items() if key in keys}
        is_like_record = 2 * len(own) > len(keys) > 1
        others = dict.fromkeys(key for key in keys if key != "name")  # tags and files have one too
        for field, name in name_of.items():
            if name not in own and (found := _key_of(field, columns[field], (), others)):
                own[name] = found[1]
        is_signed = name_of.get("author") in own or is_like_record
        return own if name_of.get("text") in own and is_signed else {}

    def replies(record: Any, row: Flat) -> Iterator[Flat]:
        shared = {name_of[f]: row.get(name_of[f]) for f in SHARED_BY_REPLIES if f in name_of}
        waiting = [(record, False)]  # each value, and whether it could be a reply
        while waiting:
            value, is_listed = waiting.pop()
            if isinstance(value, list):
                waiting += [(entry, True) for entry in reversed(value)]
            elif isinstance(value, dict):
                if is_listed and (own := keys_of_reply(tuple(flat := _flat(value)))):
                    yield shared | {name: flat[key] for name, key in own.items()}
                    is_listed = False
                by_id = len(value) == 1 and any(map(str.isdigit, str(*value)))  # the only reply
                is_listed = is_listed or (value is not record and (by_id or _is_collection(value)))
                waiting += [
                    (inner, is_listed or bool(REPLIES.fullmatch(key)))
                    for key, inner in reversed(value.items())
                    if isinstance(inner, dict | list) and key != text_key and not CITED.search(key)
                ]

    return replies


def _joined(value: Any) -> Any:
    """Some programs keep a formatted text as a list of pieces."""
    if not isinstance(value, list):
        return value
    return "".join(as_text(part.get("text") if isinstance(part, dict) else part) for part in value)


def _by_rows(value: Any, columns: Columns) -> Any:
    """pandas writes a table as an object of columns unless it is told otherwise."""
    if not isinstance(value, dict) or not any(_holds(key, "text", columns) for key in value):
        return value
    listed = [*value.values()]
    if not all(isinstance(column, list | dict) for column in listed):
        return value
    if len({tuple(column) if isinstance(column, dict) else len(column) for column in listed}) > 1:
        return value
    cells = (column.values() if isinstance(column, dict) else column for column in listed)
    return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]


def record_rows(values: Iterator[Any], columns: Columns, given: Cells) -> Iterator[Cells | None]:
    """The keys as a header, then the values. None stands for what is not a record.

    The columns `given` come from elsewhere, and need not be found.
    """
    first = list(islice(values, RECORDS_FOR_KEYS))
    first = [_by_rows(first[0], columns)] if len(first) == 1 else first
    sought = {
        field: wanted
        for field, wanted in columns.items()
        if not any(_holds(key, field, columns) for key in given)
    }
    samples: dict[Place, Flat] = {(): {}}
    for stops in ([()], []):  # most files have their records at the top
        for (*_, (place, flat)), _ in _walk(first, stops):
            samples.setdefault(place, {}).update(flat)
        if layouts := _layouts(samples, sought):
            break
    else:  # the header shows what there is to choose from
        names = (".".join([*place, key]) for place, flat in samples.items() for key in flat)
        yield [*map(as_text, dict.fromkeys(names))]
        return
    header = list(dict.fromkeys(name for layout in layouts.values() for name in layout))
    yield [*map(as_text, header)]
    texts = {name for name in header if _holds(name, "text", columns)}
    replies = {place: _reply_reader(layout, columns) for place, layout in layouts.items()}
    for value in chain(first, values):
        if not isinstance(value, dict | list):
            yield None
            continue
        for lineage, found in _walk(value, layouts):
            place, flat = lineage[-1]
            if layout := layouts.get(place):
                row = {name: lineage[level][1].get(key) for name, (level, key) in layout.items()}
                for cells in chain([row], replies[place](found, row)):
                    cells |= {name: _joined(cells.get(name)) for name in texts}
                    yield [as_text(cells.get(name)) for name in header] if flat else None
