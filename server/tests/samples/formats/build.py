"""Writes harmless samples of every format into OUTDIR, and into expected.json what their reports must show."""

import hashlib
import json
import sys
from pathlib import Path

import archives
import bombs
import compiled_macros
import event_logs
import handled
import installers
import legacy_office
import lures
import mails
import office
import outlook
import packages
import padded
import pages
import passive
import pdfs
import programs
import shortcuts
import signed
import spreadsheets
import unread
import volumes
import windows_scripts
import zips

BEYOND_VIEWERS = {"excel4_macro", "external_template", "external_object", "dde", "control", "script", "action"}
EXPECTATIONS = {"passwords", "holds", "named", "gaps", "urls", "features", "rules", "says", "never", "verdict",
                "pairs"}
FAMILIES = [mails, outlook, zips, archives, packages, bombs, office, legacy_office, pdfs, pages, shortcuts, programs,
            passive, padded, unread, installers, signed, volumes, lures, spreadsheets, handled, compiled_macros,
            windows_scripts, event_logs]


class Samples:
    def __init__(self, folder):
        self.folder = folder
        self.expected = {}

    def add(self, name, data, kind, **expected):
        """`holds` is given as contents, and `pairs` as names with theirs. What is left out is not checked."""
        assert name not in self.expected, name
        assert set(expected) <= EXPECTATIONS, name
        if kind:
            expected["type"] = kind
        if "holds" in expected:
            expected["holds"] = [hashlib.sha256(content).hexdigest() for content in expected["holds"]]
        if "pairs" in expected:
            expected["pairs"] = {name: hashlib.sha256(data).hexdigest() for name, data in expected["pairs"].items()}
        for key in {"gaps", "features"} & set(expected):
            expected[key] = sorted(expected[key])
        (self.folder / name).write_bytes(data)
        self.expected[name] = expected

    def ordinary(self, name, data, kind, **expected):
        self.add(name, data, kind, verdict="clean", gaps=[], features=[], **expected)

    def with_script(self, name, data, kind, features=(), **expected):
        """Something whose only active content is a shell script."""
        self.add(name, data, kind, gaps=["not_run"], features=features, **expected)

    def active(self, name, data, kind, features, **expected):
        """Something that a guest runs, though its viewer may not carry out all of it."""
        is_whole = kind in ("html", "svg", "lnk") or not set(features) & BEYOND_VIEWERS
        self.add(name, data, kind, gaps=["not_run"] + ["unsupported"] * (not is_whole), features=features, **expected)


def main():
    if len(sys.argv) < 2:
        sys.exit("usage: build.py OUTDIR [FAMILY...]")
    samples = Samples(Path(sys.argv[1]))
    samples.folder.mkdir(parents=True, exist_ok=True)
    for family in FAMILIES:
        if family.__name__ in sys.argv[2:] or not sys.argv[2:]:
            family.build(samples)
    (samples.folder / "expected.json").write_text(json.dumps(samples.expected, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
