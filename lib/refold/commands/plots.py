"""A command's `--plot` file, which is checked before the work and then written atomically."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from refold.commands.output import check_output
from refold.files import UserError, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_BYTES = 500_000
# What Matplotlib writes near the start of each format, and other programs do not.
_PLOT_MARKS = {".png": b"Matplotlib", ".svg": b"Matplotlib", ".pdf": b"\n%\xac\xdc \xab\xba\n"}


def check_plot(path: Path | None, others: Iterable[Path | None]) -> None:
    """Refuse a plot's path that cannot be used. `others` are the command's other files."""
    if path is None:
        return
    import matplotlib  # noqa: F401  A missing extra is reported before the work.

    if path.suffix.lower() not in _PLOT_MARKS:
        raise UserError(f"--plot must end in .png, .svg or .pdf, not {path.name!r}")
    check_output(path, "a plot", _is_plot, others, _PLOT_BYTES)


def save_plot(figure: "Figure", path: Path) -> None:
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower(), dpi=160, bbox_inches="tight")


def _is_plot(path: Path) -> bool:
    with path.open("rb") as file:
        return _PLOT_MARKS[path.suffix.lower()] in file.read(1024)
