"""ICAP, with Debian's rspamd and c-icap-client."""

import json
import os
import re
import subprocess
import urllib.request

import rig

ROOT = rig.from_environment("VIVARIUM_TEST_GATEWAY_ROOT")
ACTIONS = {"pass": "no action", "tag": "add header", "hold": "quarantine", "defer": "soft reject", "reject": "reject"}
# In place of rspamd's own rules, so that no score but this one plays a part.
RULES = """
rspamd_config.SPAM = {score = 100, callback = function(task) return task:get_subject() == 'Spam' end}
"""


class Icap(rig.Case):
    protocol = "icap"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        share, state = ROOT / "usr/share/rspamd", cls.folder / "state"
        cls.port = cls.reserve_port()
        files = {
            "local.d/external_services.conf":
                rig.documented("external_services.conf", {":1344": f":{cls.gateway_port}"}),
            "local.d/force_actions.conf": rig.documented("force_actions.conf", {}),
            "local.d/actions.conf": rig.documented("actions.conf", {}),
            # No built-in modules, no hurry on a busy machine, and a name server that is a closed port of our own.
            "override.d/options.inc": f"""
                filters = "";
                task_timeout = {rig.PATIENCE};
                dns {{ nameserver = ["127.0.0.1:{cls.reserve_port()}"]; }}
                tempdir = "{state}";
                url_tld = "{cls.folder}/domains";""",
            # The full list takes many seconds to compile.
            "domains": "example\ntest",
            "override.d/logging.inc": 'type = "console";',
            "override.d/worker-normal.inc": f'bind_socket = "127.0.0.1:{cls.port}"; count = 1;',
            "override.d/worker-controller.inc": "enabled = false;",
            "override.d/worker-proxy.inc": "enabled = false;",
            "rules/rspamd.lua": RULES,
            "plugins/external_services.lua": (share / "plugins/external_services.lua").read_text(),
            "plugins/force_actions.lua": (share / "plugins/force_actions.lua").read_text(),
        }
        for name, text in files.items():
            (cls.folder / name).parent.mkdir(exist_ok=True)
            (cls.folder / name).write_text(text + "\n")
        state.mkdir()
        places = {
            "CONFDIR": ROOT / "etc/rspamd", "SHAREDIR": share, "LUALIBDIR": share / "lualib",
            "LOCAL_CONFDIR": cls.folder, "PLUGINSDIR": cls.folder / "plugins", "RULESDIR": cls.folder / "rules",
            "DBDIR": state, "RUNDIR": state, "LOGDIR": state,
        }
        command = [ROOT / "usr/bin/rspamd", "--no-fork", "--insecure", "--config", ROOT / "etc/rspamd/rspamd.conf"]
        command += [f"--var={name}={place}" for name, place in places.items()]
        environment = {**os.environ, "LD_LIBRARY_PATH": str(ROOT / "usr/lib/rspamd")}
        rspamd = rig.Daemon(command, cls.folder / "rspamd.log", cls.port, env=environment)
        cls.addClassCleanup(rspamd.stop)
        rig.wait_for("rspamd", rspamd.is_listening)

    def check(self, message):
        """rspamd's action, and what it heard from Vivarium."""
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}/checkv2", message)
        with urllib.request.urlopen(request, timeout=rig.PATIENCE) as answer:
            result = json.load(answer)
        symbols = [symbol for name, symbol in result["symbols"].items() if name.startswith("VIVARIUM")]
        return result["action"], " ".join(option for symbol in symbols for option in symbol["options"])

    def answer(self, message):
        """As `check`. A busy machine can miss rspamd's time limit; that defers the mail, and it is sent again."""
        def attempt():
            action, heard = self.check(message)
            return None if action == "soft reject" and not heard.startswith("Vivarium.") else (action, heard)
        return rig.wait_for("an answer in time", attempt)

    def verdict(self, message):
        """As `answer`, once the analysis is done."""
        self.answer(message)
        self.finished(message)
        return self.answer(message)

    def icap_client(self, *options, content=None):
        """What c-icap-client prints, and the body that it got back."""
        sent, received = self.folder / "sent", self.folder / "received"
        received.unlink(missing_ok=True)
        if content:
            sent.write_bytes(content)
            options += ("-f", sent, "-o", received)
        command = [ROOT / "usr/bin/c-icap-client", "-i", "127.0.0.1", "-p", str(self.gateway_port), "-s", "scan", "-v"]
        done = subprocess.run(
            [*command, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=rig.PATIENCE)
        return done.stdout, received.read_bytes() if received.exists() else None

    def test_clean_mail_passes(self):
        self.serve()
        message = rig.mail(rig.script("clean"))
        self.assertEqual(self.verdict(message), ("no action", ""))
        summary = self.finished(message)
        self.assertEqual((summary["source"], summary["verdict"], summary["action"]), ("icap", "clean", "pass"))
        self.assertEqual((summary["mail"]["sender"], summary["mail"]["recipients"]), (rig.SENDER, [rig.RECIPIENT]))

    def test_the_default_policy_holds_rejects_and_tags(self):
        self.serve()
        for verdict, action in ("suspicious", "hold"), ("malicious", "reject"), ("inconclusive", "tag"):
            with self.subTest(verdict):
                message = rig.mail(rig.script(verdict))
                self.assertEqual(self.verdict(message), (ACTIONS[action], f"Vivarium.{verdict}.{action}"))

    def test_each_action_becomes_rspamds_own_and_lets_no_spam_through(self):
        self.serve()
        attachment = rig.script("suspicious")
        flagged, spam = rig.mail(attachment), rig.mail(attachment, subject="Spam")
        for message in flagged, spam:
            self.verdict(message)
        unseen = rig.script("clean")
        for action, expected in ACTIONS.items():
            with self.subTest(action):
                self.serve(workers=0, wait_seconds=1, suspicious=action, pending=action)
                heard = "" if action == "pass" else f"Vivarium.suspicious.{action}"
                self.assertEqual(self.answer(flagged), (expected, heard))
                self.assertEqual(self.answer(spam)[0], "reject")
                self.assertEqual(self.answer(rig.mail(unseen)), (expected, f"Vivarium.pending.{action}"))

    def test_pending_mail_is_soft_rejected_until_it_has_a_verdict(self):
        self.serve(workers=0, wait_seconds=1)
        message = rig.mail(rig.script("suspicious"))
        for _ in range(2):
            self.assertEqual(self.answer(message), ("soft reject", "Vivarium.pending.defer"))
        self.serve()
        self.finished(message)
        self.assertEqual(self.answer(message), ("quarantine", "Vivarium.suspicious.hold"))

    def test_a_locked_zip_is_opened_with_the_password_in_the_body(self):
        self.serve()
        (self.folder / "invoice.sh").write_bytes(rig.script("malicious"))
        rig.run("zip", "--password", "Heron7142", "invoice.zip", "invoice.sh", cwd=self.folder)
        message = rig.mail((self.folder / "invoice.zip").read_bytes(), "invoice.zip", "The password is Heron7142")
        self.assertEqual(self.verdict(message), ("reject", "Vivarium.malicious.reject"))
        self.assertEqual(self.finished(message)["verdict_path"][-2:], ["invoice.zip", "invoice.sh"])

    def test_mail_is_soft_rejected_while_vivarium_is_down(self):
        self.stop_service()
        action, heard = self.check(rig.mail(rig.script("clean")))
        self.assertEqual(action, "soft reject")
        self.assertIn("failed", heard)

    def test_mail_is_soft_rejected_while_vivarium_is_full(self):
        self.serve(workers=0, wait_seconds=1, max_queued=1)
        self.answer(rig.mail(rig.script("clean")))
        self.assertEqual(self.answer(rig.mail(rig.script("clean"))), ("soft reject", "Vivarium.inconclusive.defer"))

    def test_c_icap_client_reads_the_options(self):
        self.serve()
        output, _ = self.icap_client()
        self.assertRegex(output, r"Methods: .*RESPMOD")
        self.assertIn("Allow 204: Yes", output)
        self.assertRegex(output, r"Preview: \d+")

    def test_c_icap_client_gets_the_same_answers_with_any_preview(self):
        self.serve()
        # The script stands behind the preview, and behind the client's first chunks.
        body = "Nothing of note.\n" * 2000
        clean, tagged, held = (rig.mail(rig.script(v), body=body) for v in ("clean", "inconclusive", "suspicious"))
        for message in clean, tagged, held:
            self.icap_client(content=message)
            self.finished(message)
        for preview in [], ["-nopreview"], ["-w", "0"], ["-w", "100"]:
            with self.subTest(preview):
                output, _ = self.icap_client(*preview, content=clean)
                self.assertIn("ICAP/1.0 204", output)

                output, received = self.icap_client(*preview, content=tagged)
                self.assertIn("X-Infection-Found: Type=2; Resolution=2; Threat=Vivarium.inconclusive.tag;", output)
                self.assertEqual(received, tagged)

                output, received = self.icap_client(*preview, content=held)
                self.assertIn("X-Infection-Found: Type=0; Resolution=2; Threat=Vivarium.suspicious.hold;", output)
                self.assertRegex(output, r"HTTP/1\.\d 403")
                self.assertRegex(output, rf"X-Vivarium-Report: {re.escape(self.url)}/\S+")
                self.assertNotIn(b"notes.sh", received)

        output, received = self.icap_client("-nopreview", "-no204", content=clean)
        self.assertIn("ICAP/1.0 200", output)
        self.assertEqual(received, clean)
