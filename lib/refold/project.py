"""Where the book's own files are, and the error for whatever a user can mend."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
RECORDED = DATA / "results"


class UserError(ValueError):
    """The command line shows this as a message, without a traceback."""


def require_checkout() -> None:
    if not (DATA / "claims.yml").exists():
        raise UserError(
            "this command needs the book's files: clone the repository and install it there "
            "with: pip install -e '.[book]'"
        )
