"""Call a reader's function, and say where it failed if it does."""

import traceback
from typing import Any

from refold.files import UserError
from refold.trials.own_code import OwnCode


def call_own(
    code: OwnCode, role: str, *arguments: Any, let_through: tuple[type[Exception], ...] = ()
) -> Any:
    """Return what the reader's function returns for the arguments.

    Raises:
        UserError: If the function raises anything but the types in `let_through`. The message
            calls the function by its `role`, such as "rule", and gives the line in its file.
    """
    function = code.function()
    try:
        return function(*arguments)
    except let_through:
        raise
    except (Exception, SystemExit) as error:  # it is the reader's code, and may raise anything
        own_globals = getattr(function, "__globals__", None)
        stack = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in stack if frame.f_globals is own_globals]
        where = f" at line {lines[-1]}" if lines else ""
        raise UserError(
            f"your {role} {code.name} raised {type(error).__name__}{where}: {error}"
        ) from None
