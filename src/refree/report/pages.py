"""Put a page together from its HTML, its script and its data."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any


def page(name: str, package: str, content: Any = None) -> str:
    """Its policy lets only its own script run, and nothing load."""
    html, script = (
        files(package).joinpath(f"{name}.{kind}").read_text("utf-8") for kind in ("html", "js")
    )
    style = files("refree.report").joinpath("style.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; connect-src 'self'; style-src 'unsafe-inline'; script-src "
        f"'sha256-{digest}'"
    )
    # With no < in it, no text can close the element that holds it.
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>'
    tail = (
        f'<script type="application/json" id="content">{data}</script>\n<script>{script}</script>'
    )
    return html.replace("<!-- head -->", head).replace("<!-- scripts -->", tail)
