"""Composes a day's ordinary mail for `scripts/bench mail`: office_day.py GATHERED FOLDER.

The texts are those of both sets' mails. The attachments are Debian's documents and pages, of which a few come often.
"""

import json
import random
import shutil
import sys
import tomllib
from dataclasses import replace
from datetime import timedelta
from email import policy
from hashlib import sha256
from pathlib import Path

from mails import FIRST_DATE, Mail, add_headers, body

# How many mails have each kind of attachment, and its endings. The shares are a guess at an office's mail.
KINDS = {
    "none": (270, ""),
    "pdf": (80, ".pdf"),
    "office": (60, ".doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp .rtf"),
    "image": (50, ".png .jpg .gif"),
    "zip": (15, ".pdf .docx .xlsx .png .jpg"),
    "calendar": (15, ""),
    "page": (10, ".html .svg"),
}


def plain_mails() -> list[Mail]:
    sources = sorted(Path(__file__).parent.glob("*/mails.toml"))
    mails = [Mail(**table) for source in sources for table in tomllib.loads(source.read_text("utf-8")).values()]
    return [
        replace(mail, attach={}, inline={}, zips={}, texts={}, calendar="")
        for mail in mails
        if not mail.forward and not mail.inline
    ]


def main() -> None:
    gathered, folder = map(Path, sys.argv[1:])
    paths = [entry["path"] for entry in json.loads((gathered / "samples.json").read_text())]
    files = {Path(path).name: (gathered / path).read_bytes() for path in paths if path.startswith(("document", "page"))}
    chance, mails, names = random.Random(1), plain_mails(), sorted(files)
    kinds = [kind for kind, (count, _) in KINDS.items() for _ in range(count)]
    chance.shuffle(kinds)
    chance.shuffle(names)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, kind in enumerate(kinds):
        mail = chance.choice(mails)
        mail = replace(mail, text=mail.text and f"{mail.text}\nOur reference: {number}\n")
        fitting = [name for name in names if Path(name).suffix in KINDS[kind][1].split()]
        if fitting:
            [name] = chance.choices(fitting, [1 / rank for rank in range(1, len(fitting) + 1)])
            zips, attach = ({"files.zip": {name: name}}, {}) if kind == "zip" else ({}, {name: name})
            mail = replace(mail, zips=zips, attach=attach)
        elif kind == "calendar":
            mail = replace(mail, calendar="REQUEST")
        date, token = FIRST_DATE + timedelta(minutes=number), sha256(str(number).encode()).hexdigest()[:24]
        message = body(mail, date, token, files, {})
        add_headers(message, mail, date, token)
        (folder / f"{number:03}-{kind}.eml").write_bytes(message.as_bytes(policy=policy.compat32.clone(linesep="\r\n")))


if __name__ == "__main__":
    main()
