#!/usr/bin/env python3
"""Turns the notes in Documents into static pages with an index."""
import html
import shutil
from pathlib import Path

site = Path.home() / "public_html/notes"
shutil.rmtree(site, ignore_errors=True)
site.mkdir(parents=True)
links = []
for note in sorted((Path.home() / "Documents").rglob("*")):
    if note.suffix in (".md", ".txt"):
        (site / f"{note.stem}.html").write_text(f"<!doctype html><pre>{html.escape(note.read_text())}</pre>")
        links.append(f'<li><a href="{note.stem}.html">{note.stem}</a>')
(site / "index.html").write_text("<!doctype html><h1>Notes</h1><ul>" + "\n".join(links) + "</ul>")
print(len(links), "pages")
