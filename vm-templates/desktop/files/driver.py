"""Keeps a browser and an office suite warm, and shows one item in one of them when the monitor asks."""

import time
from pathlib import Path

import pdf
from browser import Browser
from monitor import Monitor
from office import Office


def main() -> None:
    office, browser = Office(), Browser()
    office.warm_up()
    browser.warm_up()
    monitor = Monitor()
    try:
        if show := {"document": office.show, "pdf": pdf.show}.get(monitor.kind):
            with browser.stopped():
                show(monitor)
        else:
            path = Path(monitor.path)
            browser.visit(monitor, path.read_text(errors="replace") if monitor.kind == "link" else as_page(path))
    except Exception as error:
        # Whatever the item did to its viewer, the run goes on to its report.
        monitor.gap("crashed", f"the viewer failed, so the rest was not seen: {type(error).__name__}: {error}")
    monitor.done()
    # The viewers would end with this program, and their exit would be attributed to the item.
    while True:
        time.sleep(86400)


def as_page(path: Path) -> str:
    """Returns the file's URL, after giving it an extension that makes the browser render it."""
    if path.suffix.lower() not in (".html", ".htm", ".xhtml", ".xht", ".shtml", ".svg"):
        start = path.read_bytes()[:4096].lower()
        is_picture = b"<svg" in start and b"<html" not in start and b"<body" not in start
        path = path.rename(path.with_name(path.name[-200:] + (".svg" if is_picture else ".html")))
    return path.as_uri()


main()
