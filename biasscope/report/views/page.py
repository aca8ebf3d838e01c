"""An executed notebook as one self-contained page: its prose and outputs, without its code."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from markdown_it import MarkdownIt

from biasscope.report.views.style import CSS, ROOT_CLASSES, STYLE
from biasscope.report.views.text import escape

NOTEBOOK_ONLY = "notebook-only"
"""The tag of a cell that speaks to whoever runs the notebook, not to the report's reader."""

# The page can run no script and fetch nothing, whatever a cell put into it.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def notebook_page(notebook: Any, title: str) -> str:
    page_css = files("biasscope.report.views").joinpath("page.css").read_text(encoding="utf-8")
    body = "\n".join(_sections(notebook)).replace(STYLE, "")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{CSS}{page_css}</style>\n</head>\n"
        f'<body>\n<main class="{ROOT_CLASSES}">\n{body}\n</main>\n</body>\n</html>\n'
    )


def _sections(notebook: Any) -> Iterator[str]:
    markdown = MarkdownIt("commonmark").enable("table")
    for cell in notebook.cells:
        if NOTEBOOK_ONLY in cell.metadata.get("tags", ()):
            continue
        if cell.cell_type == "markdown":
            yield f'<div class="bs-prose">{markdown.render(cell.source)}</div>'
        for output in cell.get("outputs", ()):
            data = output.get("data") or {"text/plain": output.get("text", "")}
            if "text/html" in data:
                yield data["text/html"]
            elif "image/svg+xml" in data:
                yield _image("svg+xml", base64.b64encode(data["image/svg+xml"].encode()).decode())
            elif "image/png" in data:
                yield _image("png", data["image/png"].strip())
            elif "text/markdown" in data:
                yield f'<div class="bs-prose">{markdown.render(data["text/markdown"])}</div>'
            elif data.get("text/plain"):
                yield f"<pre>{escape(data['text/plain'])}</pre>"


def _image(kind: str, encoded: str) -> str:
    return f'<img alt="A figure" src="data:image/{kind};base64,{escape(encoded)}">'
