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
from idiolect.report.figures import STYLE


def picture(draw: Callable[[Axes], None], inches: tuple[float, float]) -> str:
    """As the address of a PNG that lies within the page."""
    with rc_context(STYLE):
        figure, file = Figure(figsize=inches), io.BytesIO()
        draw(figure.subplots())
        figure.savefig(file, format="png", dpi=200)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def write_page(template: str, output: Path, **values: Any) -> None:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"count": "{:,}".format, "printable": printable}
    with atomically(output) as partial:
        partial.write_text(environment.get_template(template).render(**values), "utf-8")
