"""What the pages of a case, of links and of changes share."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.errors import printable
from idiolect.files import atomically
from idiolect.forensic.concordance import visible
from idiolect.forensic.verdicts import ratio
from idiolect.report.figures import STYLE


class NotebookFigure(Figure):
    """A plain figure shows itself in a notebook only once pyplot has been used."""

    def png(self, dpi: int) -> bytes:
        with rc_context(STYLE):
            self.savefig(file := io.BytesIO(), format="png", dpi=dpi)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(110)


def drawn(draw: Callable[[Axes], None], inches: tuple[float, float]) -> NotebookFigure:
    with rc_context(STYLE):
        draw((figure := NotebookFigure(figsize=inches)).subplots())
    return figure


def _picture(figure: NotebookFigure) -> str:
    """As the address of a PNG that lies within the page."""
    return f"data:image/png;base64,{base64.b64encode(figure.png(200)).decode()}"


def _per_thousand(rate: float) -> str:
    return f"{rate:.1f}" if rate >= 0.1 else "<0.1" if rate else "0"


def rendered(template: str, **values: Any) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format, "ratio": ratio}
    environment.filters |= {"printable": printable, "visible": visible, "picture": _picture}
    environment.filters |= {"signed": "{:+.2f}".format, "per_thousand": _per_thousand}
    return environment.get_template(template).render(**values)


def write_page(page: str, output: Path) -> None:
    with atomically(output) as partial:
        partial.write_text(page, "utf-8")
