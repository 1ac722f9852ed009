"""Stores analyses and queues work with one binary, and checks both with another.

Usage: upgrade.py OLD_BINARY NEW_BINARY HOME

HOME lends the guest `debian`, as the old binary built it, and is not changed. The new binary builds its own if it must.
"""

import json
import sys
import tempfile
from pathlib import Path

from rig import THIEF, Client, Service, archive, borrow, expect

MAIL = b"From: a@office.example\nTo: b@office.example\nSubject: Minutes\n\nSee https://wiki.office.example/minutes\n"
# Each with its verdict. A script prints 42.
FINISHED = {
    "thief.sh": (THIEF, "malicious"),
    "writer.sh": (b"#!/bin/sh\necho $((6 * 7)) | tee answer.txt\n", "clean"),
    "minutes.eml": (MAIL, "clean"),
    "notes.zip": (archive({"a.txt": "One", "b.txt": "Two"}), "clean"),
}
QUEUED = {
    "later-thief.sh": (THIEF, "malicious"),
    "later.sh": (b"#!/bin/sh\necho $((6 * 7))\n", "clean"),
    "later.zip": (archive({"c.txt": "Three"}), "clean"),
}


def submit(client, samples):
    return {name: client.submit(name, content) for name, (content, _) in samples.items()}


def check_results(client, ids, samples):
    for name, id in ids.items():
        summary = client.finished(id)
        expect(f"the verdict on {name}, with the gaps {summary['gaps']}", summary["machine_verdict"], samples[name][1])
        if name.endswith(".sh"):
            expect(f"the output of {name}", client.report(id, summary["revision"])["runs"][0]["stdout"], "42\n")


def stored(client, ids, scratch):
    return {name: {"report": client.report(id), "evidence": client.evidence(id, scratch),
                   "events": client.get(f"analyses/{id}/events")["events"] if name.endswith(".sh") else None}
            for name, id in ids.items()}


def check_unchanged(client, ids, before, scratch):
    for name, parts in stored(client, ids, scratch).items():
        for part, found in parts.items():
            expect(f"the {part} of {name}", found, before[name][part])


def check_reading(client, ids):
    """Each of these parses what the old binary stored."""
    for id in ids.values():
        for route in ("report", "report.html", "ticket", "export?format=stix", "similar", "sample", "evidence.zip"):
            client.read(f"analyses/{id}/{route}")
    found = client.get("analyses?q=domain:wiki.office.example")["analyses"]
    expect("a search", [summary["id"] for summary in found], [ids["minutes.eml"]])
    expect("the overridden verdict", client.finished(ids["notes.zip"])["verdict"], "suspicious")


def check_rescoring(service, client, ids):
    outcome = json.loads(service.command("rescore", "--json"))
    expect("rescoring", outcome, {**outcome, "rescored": len(FINISHED) + len(QUEUED), "changed": [], "failed": []})
    check_results(client, ids, FINISHED)
    # Only a new reading of the old evidence can follow a change of the rules.
    thief = ids["thief.sh"]
    before = client.finished(thief)["revision"]
    rule = max(client.report(thief, before)["findings"], key=lambda finding: finding["points"])["rule"]
    service.command("rules", "off", rule, "--reason", "A test")
    service.command("rescore")
    expect("the revision after a change of the rules", client.finished(thief)["revision"], before + 1)
    report = client.report(thief, before + 1)
    expect(f"the points for {rule}", sum(it["points"] for it in report["findings"] if it["rule"] == rule), 0)
    expect("the rescored output", report["runs"][0]["stdout"], "42\n")


def upgrade(old, new, home, scratch):
    with Service(old, home, 1) as service:
        token = service.token("soc", "admin")
        client = Client(service, token)
        finished = submit(client, FINISHED)
        check_results(client, finished, FINISHED)
        client.override(finished["notes.zip"], "suspicious")
        before = stored(client, finished, scratch)
    with Service(old, home, 0) as service:
        client = Client(service, token)
        queued = submit(client, QUEUED)
        expect("the queue", {client.get(f"analyses/{id}")["status"] for id in queued.values()}, {"queued"})
    print(f"The old binary stored {len(finished)} analyses, and left {len(queued)} queued.", flush=True)

    with Service(new, home, 1) as service:
        client = Client(service, token)
        check_unchanged(client, finished, before, scratch)
        check_reading(client, finished)
        files = sum(len(parts["evidence"]) for parts in before.values())
        print(f"The new binary gives the same reports, and the same {files} files of evidence.", flush=True)
        check_results(client, queued, QUEUED)
        print("It finished the queued work.", flush=True)
        check_rescoring(service, client, finished)
        check_unchanged(client, finished, before, scratch)
        print("It rescored the old evidence, and kept the first revisions.")


def main():
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    old, new, prepared = (Path(argument).resolve(strict=True) for argument in sys.argv[1:])
    # On the home's file system, for hard links to its guests.
    with tempfile.TemporaryDirectory(prefix="upgrade-", dir=prepared.parent) as name:
        upgrade(old, new, borrow(prepared, Path(name) / "home"), Path(name))
    print("upgrade: passed")


if __name__ == "__main__":
    main()
