"""One HTML page of a batch's before and after pictures, least certain first."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path

from .plan import Job
from .reports import read_report

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>TexAssist contact sheet</title>
<style>
body {{ font: 15px system-ui, sans-serif; background: #222; color: #ddd; margin: 24px }}
main {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(480px, 1fr)); gap: 20px }}
figure {{ margin: 0; background: #303030; border-radius: 6px; overflow: hidden }}
figcaption {{ padding: 8px 12px; overflow-wrap: anywhere }}
img {{ width: 50% }} .failed {{ outline: 2px solid #d55 }}
</style>
<h1>Before and after, least certain first</h1>
<main>{}</main></html>
"""


def is_contact_sheet(path: Path) -> bool:
    """Say whether a file is a page that contact_sheet() made."""
    heading = _PAGE[: _PAGE.index("</title>")].encode()
    try:
        return path.read_bytes().replace(b"\r\n", b"\n").startswith(heading)
    except OSError:
        return False


def _picture(job: Job, when: str) -> str:
    if not (path := job.beside_output(f"{when}.jpg")).is_file():
        return ""
    data = base64.b64encode(path.read_bytes()).decode()
    return f'<img alt="{when}" src="data:image/jpeg;base64,{data}">'


def contact_sheet(jobs: Iterable[Job], folder: Path) -> str:
    figures = []
    for job in jobs:
        if not (report := read_report(job)):
            continue
        name = escape(str(job.output.relative_to(folder.absolute())))
        caption = f"<b>{name}</b><br>{escape(report.get('error') or report['summary'])}"
        inside = (
            f"{_picture(job, 'before')}{_picture(job, 'after')}<figcaption>{caption}</figcaption>"
        )
        figure = f'<figure class="{escape(report["status"])}">{inside}</figure>'
        figures.append((report.get("confidence", -1.0), figure))
    return _PAGE.format("\n".join(figure for _, figure in sorted(figures)))
