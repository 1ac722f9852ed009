"""Stores a little of everything with a released program, and packs it for test_upgrade.py.

Usage: save_release.py BINARY HOME releases/COMMIT.tar.xz

HOME lends the guest `debian`, as that binary built it, and is not changed.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from rig import THIEF, Client, Service, archive, borrow, expect, run

PERSONA = Path(__file__).resolve().parents[3] / "vm-templates/personas/dell-optiplex-7040.toml"
SETTINGS = """recent_evidence = 5
[limits]
seconds = 90
[personas]
count = 1
[service]
standby_guests = 0
[[retention.rule]]
source = "nobody"
evidence_days = 1
"""
RULES = {
    "marker.yar": 'rule marker { meta: severity = "high" strings: $a = "OUR OWN MARKER" condition: $a }\n',
    "tee.yml": "title: Tee\nlevel: low\nlogsource: {product: linux, category: process_creation}\n"
               "detection: {tee: {Image|endswith: /tee}, condition: tee}\n",
}
MAIL = b"From: a@office.example\nTo: b@office.example\nSubject: Minutes\n\nSee https://wiki.office.example/minutes\n"
# Each script prints 42.
FINISHED = {
    "thief.sh": THIEF,
    "writer.sh": b"#!/bin/sh\necho $((6 * 7)) | tee answer.txt\n",
    "minutes.eml": MAIL,
    "marked.txt": b"This has OUR OWN MARKER in it.\n",
    "notes.zip": archive({"a.txt": "One", "b.txt": "Two"}),
}
QUEUED = {"later.sh": b"#!/bin/sh\necho $((6 * 7))\n", "later.zip": archive({"c.txt": "Three"})}


def decide(service, scratch):
    (scratch / "ours").mkdir()
    for name, text in RULES.items():
        (scratch / "ours" / name).write_text(text)
    (scratch / "bad.txt").write_text("known-bad.example\n")
    service.command("rules", "import", scratch / "ours")
    service.command("rules", "block", scratch / "bad.txt")
    service.command("rules", "allow", "domain", "intranet.example", "--reason", "Ours")
    service.command("rules", "severity", "ours/tee", "informational", "--reason", "Common here")


def fill(program, home, saved, scratch):
    (home / "vivarium.toml").write_text(SETTINGS)
    (home / "personas").mkdir()
    (home / "personas/our-desk.toml").write_text(PERSONA.read_text())
    with Service(program, home, 1) as service:
        decide(service, scratch)
        token = service.token("soc", "admin")
        subprocess.run([program, "user", "create", "analyst"], input=b"only for this test\n", check=True,
                       env=service.environment)
        client = Client(service, token)
        finished = {name: client.submit(name, content) for name, content in FINISHED.items()}
        for id in finished.values():
            client.finished(id)
        client.override(finished["notes.zip"], "suspicious")
        client.read(f"analyses/{finished['thief.sh']}/tags/incident-7", "PUT")
        (scratch / "thief.sh").write_bytes(THIEF)
        analysis = subprocess.run([program, "analyze", "thief.sh", "--out", saved / "evidence"], cwd=scratch,
                                  env=service.environment, stdout=subprocess.DEVNULL)
        expect("the status of analyze", analysis.returncode, 1)
    with Service(program, home, 0) as service:
        client = Client(service, token)
        queued = {name: client.submit(name, content) for name, content in QUEUED.items()}
        paths = [f"analyses/{id}{part}" for id in finished.values() for part in ("", "/report", "/evidence", "/notes")]
        paths += [f"analyses/{id}/events" for name, id in finished.items() if name.endswith(".sh")]
        answers = {path: client.get(path) for path in paths}
        facts = {"token": token, "finished": finished, "queued": queued, "answers": answers}
        (saved / "facts.json").write_text(json.dumps(facts))
        run(["pg_dump", "-h", "/proc/self/cwd", "-U", "vivarium", "--no-owner", "-f", saved / "database.sql",
             "postgres"], cwd=home / "postgres/data")


def main():
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    program, prepared, packed = (Path(argument).resolve() for argument in sys.argv[1:])
    # On the home's file system, for hard links to its guests.
    with tempfile.TemporaryDirectory(dir=prepared.parent) as name:
        scratch, saved = Path(name), Path(name) / "saved"
        saved.mkdir()
        fill(program, borrow(prepared, saved / "home", ["guests", "authority"]), saved, scratch)
        kept = [f"home/{part}" for part in ("vivarium.toml", "authority", "personas", "rules", "objects")]
        run(["tar", "-cJf", packed, "--owner=0", "--group=0", "-C", saved, "facts.json", "database.sql", "evidence",
             *kept])


if __name__ == "__main__":
    main()
