"""Embed an interactive figure's data in a page, for its script in book/_static to draw."""

import html
import json
from typing import Any

from refold.reporting import style


def widget(kind: str, content: dict[str, Any]) -> str:
    data = html.escape(json.dumps(content | {"colours": style.PALETTE}, separators=(",", ":")))
    return (
        f'<div class="refold-widget" data-widget="{kind}" data-content="{data}">'
        f"This figure is interactive in the built book.</div>"
    )
