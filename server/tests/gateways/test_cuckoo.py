"""The Cuckoo 2 API, with sandboxapi, Peekaboo's client and rules, and MISP's import, all unmodified."""

import base64
import gettext
import hashlib
import io
import json
import logging
import queue
import sys
import types
import warnings
from pathlib import Path

import requests
from misp_modules.modules.import_mod import cuckooimport
from peekaboo.config import PeekabooAnalyzerConfig, PeekabooConfigParser
from peekaboo.exceptions import PeekabooAnalysisDeferred
from peekaboo.ruleset.engine import RulesetEngine
from peekaboo.sample import Sample
from sandboxapi.cuckoo import CuckooAPI

import rig

# Peekaboo's daemon does this for its rules.
gettext.install("peekaboo")
# Both warn of what is expected here: failed analyses, and optional parsers that are not installed.
logging.getLogger("peekaboo").setLevel(logging.ERROR)
logging.getLogger("pymisp").setLevel(logging.ERROR)

SCORES = {"clean": (0, 2), "inconclusive": (3, 3), "suspicious": (4, 6.5), "malicious": (7, 10)}


class Cuckoo(rig.Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The tests share these, so that each runs once.
        cls.scripts = {verdict: rig.script(verdict) for verdict in SCORES}

    def setUp(self):
        # The clients leave files open.
        warnings.simplefilter("ignore", ResourceWarning)
        self.serve()
        self.client = self.sandboxapi(self.token)

    def sandboxapi(self, token):
        return CuckooAPI(f"http://vivarium:{token}@127.0.0.1:{self.api_port}/")

    def analyze(self, content):
        task = self.client.analyze(io.BytesIO(content), "notes.sh")
        rig.wait_for("the task", lambda: self.client.check(task))
        return task

    def misp_objects(self, verdict):
        """For each kind of object that MISP imports, the values of each attribute."""
        archive = self.client.report(self.analyze(self.scripts[verdict]), "all")
        options = dict.fromkeys(cuckooimport.introspection()["userConfig"])
        answer = cuckooimport.handler(json.dumps({"data": base64.b64encode(archive).decode(), "config": options}))
        objects = {}
        for found in answer["results"]["Object"]:
            for attribute in found["Attribute"]:
                values = objects.setdefault(found["name"], {}).setdefault(attribute["object_relation"], [])
                values.append(attribute["value"])
                values.extend(tag["name"] for tag in attribute.get("Tag", []))
        return objects

    def peekaboo_results(self, contents):
        """What Peekaboo's sample rule set makes of each, from its first rule on Cuckoo's report to the last."""
        analyzers = self.folder / "analyzers.conf"
        analyzers.write_text(rig.documented("analyzers.conf", {"http://127.0.0.1:8080": self.url, "TOKEN": self.token}))
        rules = PeekabooConfigParser(Path(sys.prefix, "share/doc/peekaboo/ruleset.conf.sample"))
        for key, name in rules.items("rules"):
            if not name.startswith(("cuckoo_", "final_")):
                rules.remove_option("rules", key)
        waiting, results = queue.Queue(), {}
        jobs = types.SimpleNamespace(submit=waiting.put)
        engine = RulesetEngine(rules, jobs, None, PeekabooAnalyzerConfig(analyzers))
        self.addCleanup(engine.close_down)
        self.addCleanup(engine.shut_down)
        engine.start()
        for number, content in enumerate(contents):
            waiting.put(Sample(content, "notes.sh", job_id=number))
        while len(results) < len(contents):
            sample = waiting.get(timeout=rig.PATIENCE)
            try:
                engine.run(sample)
            except PeekabooAnalysisDeferred:
                continue
            results[sample.id] = sample
        return [results[number] for number in sorted(results)]

    def test_sandboxapi_scores_each_verdict(self):
        self.assertTrue(self.client.is_available())
        for verdict, (least, most) in SCORES.items():
            with self.subTest(verdict):
                report = self.client.report(self.analyze(self.scripts[verdict]))
                self.assertTrue(least <= self.client.score(report) <= most, report["info"])
                self.assertEqual(bool(report["debug"]["errors"]), verdict == "inconclusive")
                self.assertEqual(report["target"]["file"]["name"], "notes.sh")

    def test_sandboxapi_sees_the_queue_and_deletes(self):
        self.serve(workers=0)
        before = self.client.queue_size()
        task = self.client.analyze(io.BytesIO(rig.script("clean")), "notes.sh")
        self.assertFalse(self.client.check(task))
        self.assertEqual(self.client.queue_size(), before + 1)
        self.serve()
        rig.wait_for("the task", lambda: self.client.check(task))
        [listed] = [listed for listed in self.client.analyses() if listed["id"] == int(task)]
        # What the client's command line prints.
        self.assertEqual((listed["status"], listed["tags"], listed["target"]), ("reported", [], "notes.sh"))
        self.assertTrue(self.client.delete(task))
        self.assertFalse(self.client.check(task))
        self.assertFalse(self.client.delete(task))

    def test_a_url_becomes_a_task_from_either_kind_of_form(self):
        self.serve(workers=0)

        def create(**form):
            headers = {"Authorization": f"Bearer {self.token}"}
            return requests.post(f"{self.url}/tasks/create/url", headers=headers, timeout=rig.PATIENCE, **form)

        for form, target, priority in [
            ({"data": {"url": "https://a.test/b?c=d&e", "priority": "3"}}, "https://a.test/b?c=d&e", 3),
            ({"files": {"url": (None, "bare.test/page"), "package": (None, "ie")}}, "http://bare.test/page", 1),
        ]:
            with self.subTest(target):
                answer = create(**form)
                self.assertEqual(answer.status_code, 200, answer.text)
                task = answer.json()["task_id"]
                # Or the next test's worker would run it.
                self.addCleanup(self.client.delete, task)
                [listed] = [listed for listed in self.client.analyses() if listed["id"] == task]
                self.assertEqual(
                    [listed[field] for field in ("category", "target", "status", "priority")],
                    ["url", target, "pending", priority])
        for fields in {"priority": "3"}, {"url": "http://not a host.test/"}:
            with self.subTest(fields):
                self.assertEqual(create(data=fields).status_code, 400)

    def test_sandboxapi_needs_the_token(self):
        self.assertFalse(self.sandboxapi("wrong").is_available())
        self.assertFalse(CuckooAPI(f"{self.url}/").is_available())

    def test_peekaboo_blocks_what_is_flagged_and_fails_what_is_inconclusive(self):
        samples = dict(zip(self.scripts, self.peekaboo_results(self.scripts.values())))
        self.assertEqual(
            {verdict: sample.result.name for verdict, sample in samples.items()},
            # Peekaboo lets `unknown` pass; no rule on Cuckoo's report gives `good`.
            {"clean": "unknown", "inconclusive": "failed", "suspicious": "bad", "malicious": "bad"})
        # It also calls a sample failed when the report does not fit its schema.
        self.assertTrue(samples["inconclusive"].cuckoo_report.errors)
        self.assertIn("drop.test", samples["malicious"].cuckoo_report.requested_domains)

    def test_misp_imports_what_a_malicious_sample_did(self):
        objects = self.misp_objects("malicious")
        self.assertGreaterEqual(float(objects["sandbox-report"]["score"][0]), 7)
        self.assertIn(hashlib.sha256(self.scripts["malicious"]).hexdigest(), objects["file"]["sha256"])
        self.assertIn("/tmp/keys", objects["file"]["fullpath"])
        # One for the sample, and one for each dropped file that the archive holds.
        self.assertEqual(len(objects["file"]["sha256"]), 1 + len(objects["file"]["fullpath"]))
        self.assertIn("drop.test", objects["dns-record"]["queried-domain"])
        self.assertIn("http://drop.test/keys", objects["http-request"]["uri"])
        self.assertIn("80", map(str, objects["network-connection"]["dst-port"]))
        self.assertIn("notes.sh", " ".join(objects["process"]["command-line"]))
        self.assertIn("T1041", " ".join(objects["sb-signature"]["signature"]))

    def test_misp_imports_clean_and_inconclusive_reports(self):
        for verdict in "clean", "inconclusive":
            with self.subTest(verdict):
                objects, (least, most) = self.misp_objects(verdict), SCORES[verdict]
                self.assertTrue(least <= float(objects["sandbox-report"]["score"][0]) <= most)
                self.assertIn(hashlib.sha256(self.scripts[verdict]).hexdigest(), objects["file"]["sha256"])
