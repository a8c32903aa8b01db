"""Telling a source's format from what its first files hold."""

from collections import Counter

from idiolect.corpus.archives import TRANSCRIPTS, Members
from idiolect.corpus.formats import amazon, folders, load_format, mail
from idiolect.corpus.formats.registry import FORMATS

FILES_TO_SEE = 1000  # of a known format: an X archive has thousands of pictures before its tweets


def detect_format(members: Members) -> tuple[str, bool]:
    """The format of a source, and whether it has Amazon's prices too."""
    formats = {name: load_format(name) for name in FORMATS}
    files, senders, priced = Counter[str | None](), dict[str, str | None](), False
    spoken = 0
    with members.reporting_damage():
        for member in members:
            if files.total() - files[None] == FILES_TO_SEE:
                break
            if amazon.is_metadata(member):
                priced = True
                continue
            found = next((name for name in formats if formats[name].recognise(member)), None)
            files[found] += 1
            spoken += member.kind in TRANSCRIPTS
            if found == "mail":
                senders[member.path] = mail.first_sender(member)
            elif found == "folders" or (found and FORMATS[found].single_texts):
                senders[member.path] = None
    authors = folders.count_authors(senders)
    for name, entry in FORMATS.items():
        # A stray chat or edition among many authors' files does not decide.
        outnumbered = entry.single_texts and authors > 1 and len(senders) > 2 * files[name]
        if files[name] and not entry.generic and not outnumbered:
            return name, priced and entry.prices
    if len(senders) > files["table"] and (authors or spoken):
        return "folders", False
    with members.reporting_damage():
        if files["folders"] > files["mail"] and folders.has_metadata(members):
            return "folders", False
    return "mail" if files["mail"] and files["mail"] >= files["table"] else "table", False
