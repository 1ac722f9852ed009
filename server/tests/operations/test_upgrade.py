"""Opens what each release stored, as save_release.py packed it: a home, a database and an evidence folder.

VIVARIUM is the binary, and VIVARIUM_HOME a home with the guest `debian`.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from rig import Client, Service, borrow, run

PROGRAM, PREPARED = os.environ["VIVARIUM"], Path(os.environ["VIVARIUM_HOME"]).resolve()
RELEASES = sorted(Path(__file__).with_name("releases").glob("*.tar.xz"))


def lost(old, new, place):
    """Where the new answer lacks or changes something of the old. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [it for key in old for it in lost(old[key], new.get(key, "nothing"), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [it for index, pair in enumerate(zip(old, new)) for it in lost(*pair, f"{place}[{index}]")]
    return [] if old == new else [f"{place} was {old!r:.200}, and is {new!r:.200}"]


class Upgrade(unittest.TestCase):
    def test_what_each_release_stored_opens_whole(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            with self.subTest(release.name), tempfile.TemporaryDirectory(dir=PREPARED) as name:
                self.folder, self.home = Path(name), Path(name) / "home"
                run(["tar", "-xf", release, "--no-same-owner", "-C", name])
                self.facts = json.loads((self.folder / "facts.json").read_text())
                # This service only lends its PostgreSQL.
                with Service(PROGRAM, borrow(PREPARED, self.folder / "lender"), 0) as lender:
                    self.check(self.restore_database(lender.home / "postgres/data"))

    def restore_database(self, cluster):
        (self.folder / "socket").symlink_to(cluster)
        psql = ["psql", "-X", "-v", "ON_ERROR_STOP=1", "-h", self.folder / "socket", "-U", "vivarium"]
        run([*psql, "-c", "CREATE DATABASE released", "postgres"])
        run([*psql, "-f", self.folder / "database.sql", "released"])
        return {"DATABASE_URL": f"postgres:///released?user=vivarium&host={self.folder / 'socket'}"}

    def check(self, environment):
        with Service(PROGRAM, self.home, 0, environment) as service:
            client = Client(service, self.facts["token"])
            self.check_stored(client)
            self.check_home(service, client)
            self.check_folder(service)
            self.check_rescoring(service, client)
        # A guest for the old home's authority would take a minute to bake.
        for part in ("authority", "guests"):
            shutil.rmtree(self.home / part, ignore_errors=True)
        with Service(PROGRAM, borrow(PREPARED, self.home, ["guests", "authority"]), 1, environment) as service:
            self.check_work(Client(service, self.facts["token"]))

    def check_stored(self, client):
        answers = self.facts["answers"]
        self.assertEqual([it for path, old in answers.items() for it in lost(old, client.get(path), path)], [])
        for id in self.facts["finished"].values():
            client.evidence(id, self.folder)
            for route in ("report.html", "ticket", "export?format=stix", "similar", "sample", "evidence.zip"):
                self.assertTrue(client.read(f"analyses/{id}/{route}"))
        # The service indexes what the release did not, in the background.
        deadline = time.monotonic() + 60
        while not client.get("analyses?q=inutes.em")["analyses"]:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)
        for search, name in [("domain:wiki.office.example", "minutes.eml"), ("tag:incident-7", "thief.sh")]:
            found = client.get(f"analyses?q={search}")["analyses"]
            self.assertEqual([summary["id"] for summary in found], [self.facts["finished"][name]])

    def check_home(self, service, client):
        self.assertIn("our-desk", service.command("guest", "personas"))
        self.assertIn("analyst", service.command("user", "list"))
        status = service.command("rules", "status")
        for kept in ("ours", "bad", "intranet.example", "ours/tee"):
            self.assertIn(kept, status)

    def check_folder(self, service):
        folder = self.folder / "evidence"
        old = json.loads((folder / "report.json").read_text())
        rescored = subprocess.run([PROGRAM, "rescore", folder, "--json"], env=service.environment, capture_output=True)
        new = json.loads(rescored.stdout)
        self.assertEqual((new["verdict"], new["gaps"]), ("malicious", []))
        for part in ("stdout", "processes", "files", "network", "memory", "screenshots"):
            self.assertEqual(lost(old["runs"][0][part], new["runs"][0][part], part), [])

    def check_rescoring(self, service, client):
        """Only a new reading of the old evidence can follow a change of the rules."""
        thief = self.facts["finished"]["thief.sh"]
        rule = max(client.report(thief)["findings"], key=lambda finding: finding["points"])["rule"]
        service.command("rules", "off", rule, "--reason", "A test")
        self.assertEqual(json.loads(service.command("rescore", "--json"))["failed"], [])
        report = client.report(thief, client.finished(thief)["revision"])
        self.assertEqual(sum(it["points"] for it in report["findings"] if it["rule"] == rule), 0)
        self.assertEqual(report["runs"][0]["stdout"], "42\n")
        self.assertEqual(lost(self.facts["answers"][f"analyses/{thief}/report"], client.report(thief), "first"), [])

    def check_work(self, client):
        queued = self.facts["queued"]
        self.assertEqual([client.finished(id)["verdict"] for id in queued.values()], ["clean"] * len(queued))
        self.assertEqual(client.report(queued["later.sh"])["runs"][0]["stdout"], "42\n")
        id = client.submit("new.txt", b"OUR OWN MARKER, and http://known-bad.example/")
        client.finished(id)
        fired = {finding["rule"] for finding in client.report(id)["findings"]}
        self.assertLessEqual({"ours/marker", "known-bad-host-named"}, fired)
