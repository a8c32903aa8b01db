"""The built-in experiments' tables, figures and claims."""

from matplotlib.figure import Figure

from idiolect.definitions import imported
from idiolect.workflow.tables import Exhibits
from support.project import planned

EXHIBITS = Exhibits(planned({"study": "paper"}))
PAPERS_SCORE_TABLES = [name for name in EXHIBITS.scored if name in EXHIBITS.readable]
CLAIMS = [claim for address in EXHIBITS.claims() for claim in imported(address)]
FINDINGS = [summary for address in EXHIBITS.findings() for summary in imported(address)]


def drawing(name):
    return imported(EXHIBITS.drawings[name])


def drawn(name, rows):
    drawing(name)(figure := Figure(), rows)
    return figure
