//! An item is clean only if it is inert, or if a run started, did its work and ended by itself.

use serde_json::{Value, json};

use crate::harness::*;

fn assert_observed(analysis: &Analysis) {
    let report = &analysis.report;
    assert_eq!(
        (&report["verdict"], &report["items"][0]["coverage"]),
        (&json!("clean"), &json!("observed")),
        "{}",
        report["gaps"]
    );
}

#[test]
fn nothing_that_a_sample_controls_excuses_a_run() {
    for (name, script, code, words) in [
        ("a.sh", "echo all is well; exit 3", "failed", "exit code 3"),
        ("a.sh", "echo all is well; kill -TERM $$", "failed", "signal 15"),
        ("a.sh", "x=1; sleep 1", "did_nothing", "no output"),
        ("a.sh", "#!/bin/sh\nfrobnicate 2>/dev/null; echo done", "did_not_start", "frobnicate"),
        ("a.sh", "#!/bin/bash\nexec 2>&-; frobnicate; echo done", "did_not_start", "frobnicate"),
        ("a.sh", "env frobnicate 2>/dev/null; echo done", "did_not_start", "frobnicate"),
        ("a.sh", "sudo frobnicate 2>/dev/null; echo done", "did_not_start", "frobnicate"),
        (
            "a.py",
            "import subprocess\ntry:\n  subprocess.run('/usr/bin/frobnicate')\nexcept OSError:\n  print('done')",
            "did_not_start",
            "frobnicate",
        ),
        ("a.sh", "sh -c 'kill -SEGV $$'; echo done", "crashed", "segmentation fault"),
        ("a.sh", "echo '* * * * * nobody-here id' | sudo tee /etc/cron.d/job", "not_reached", "/etc/cron.d/job"),
        ("a.sh", "echo 'RUN+=\"/bin/id\"' | sudo tee /etc/udev/rules.d/9.rules", "not_reached", "9.rules"),
        ("a.sh", "echo 'curl a.test' > ~/Desktop/go.sh; chmod +x ~/Desktop/go.sh", "not_reached", "go.sh"),
        ("a.sh", "printf '#!/bin/sh\\ncurl a.test' > ~/later", "not_reached", "later"),
    ] {
        let analysis = analyze(name, script, &[]);
        analysis.assert_gap(code, words);
        assert_eq!(analysis.report["items"][0]["coverage"], "partial", "{script}");
    }
}

#[test]
fn a_skipped_dump_is_a_gap_and_a_tool_that_runs_often_is_none() {
    let script = "import ctypes, mmap\npage = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE)\n\
                  at = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(page)))\n\
                  for mode in [5, 3] * 70:\n    ctypes.CDLL(None).mprotect(at, 4096, mode)\nprint('done')";
    analyze("a.py", script, &[]).assert_gap("limit_exceeded", "dumps of its memory");
    assert_observed(&analyze("a.sh", "for n in $(seq 30); do echo $(basename /a/$n); done", &[]));
}

/// In each language: the first two lines, a harmless error branch, a skipped act on a line that runs, and an `eval`.
const SCRIPTS: [(&str, &str, [&str; 4]); 6] = [
    (
        "a.sh",
        "shell",
        ["#!/bin/sh\nn=1", "[ $n = 1 ] || echo wrong", "[ $n -gt 5 ] && curl a.test", "eval 'echo 4''2'"],
    ),
    (
        "a.sh",
        "shell",
        ["#!/bin/bash\nn=1", "[ $n = 1 ] || echo wrong", "[ $n -gt 5 ] && curl a.test", "eval 'echo 4''2'"],
    ),
    (
        "a.py",
        "python",
        ["import os\nn = 1", "if n != 1: print('wrong')", "n > 5 and os.system('sh')", "exec('print(4' + '2)')"],
    ),
    (
        "a.pl",
        "perl",
        ["use strict;\nmy $n = 1;", "die 'wrong' if $n != 1;", "system('sh') if $n > 5;", "eval 'print 4' . '2';"],
    ),
    (
        "a.php",
        "php",
        ["<?php\n$n = 1;", "if ($n != 1) echo 'wrong';", "$n > 5 && system('sh');", "eval('echo 4' . '2;');"],
    ),
    (
        "a.js",
        "javascript",
        [
            "const run = require('child_process');\nlet n = 1;",
            "if (n != 1) console.log('wrong');",
            "n > 5 && run.execSync('sh');",
            "eval('console.log(4' + '2)');",
        ],
    ),
];

#[test]
fn each_interpreter_reports_its_layers_and_what_never_ran() {
    for (name, language, [start, error_branch, act, layer]) in SCRIPTS {
        let ordinary = analyze(name, format!("{start}\n{error_branch}\n{layer}\n"), &[]);
        assert_observed(&ordinary);
        assert_eq!(ordinary.report["score"], 0.0, "the tracer's own work is no finding: {:?}", ordinary.rules());
        let (scripts, unreached) = (list(&ordinary.run()["scripts"]), list(&ordinary.run()["unreached"]));
        let is_layer = |it: &Value| it["language"] == language && it["text"].as_str().unwrap().contains("42");
        assert!(scripts.iter().any(is_layer), "{scripts:?}");
        assert!(matches!(unreached, [only] if only["first_line"] == 3 && only["last_line"] == 3), "{unreached:?}");
        analyze(name, format!("{start}\n{act}\n{layer}\n"), &[]).assert_gap("not_reached", "line 3");
    }
}

#[test]
fn a_gate_inside_a_layer_is_found() {
    analyze("a.sh", "eval \"[ -e /absent ] && cu\"rl' a.test'; echo done", &[])
        .assert_gap("not_reached", "curl a.test");
}

#[test]
fn a_sample_cannot_read_that_it_is_traced() {
    for (name, script, expected) in [
        ("a.sh", "#!/bin/bash\necho $- \"$PS4\" $BASH_ENV; trap", "hB + \n"),
        ("a.py", "import sys\nprint(sys.gettrace(), sys.getprofile(), sys.orig_argv[1:-1])", "None None []\n"),
        ("a.pl", "use strict;\nprint $^P, grep(/^PERL/, keys %ENV), keys %INC;", "0strict.pm"),
        ("a.js", "console.log(process.execArgv, Object.keys(process.env).filter(it => /NODE/.test(it)))", "[] []\n"),
    ] {
        assert_eq!(analyze(name, script, &[]).output(), expected);
    }
}

#[test]
fn a_library_counts_as_seen_only_if_its_code_was_mapped() {
    let library = compile("hello.c", &["-shared", "-fPIC"]);
    for (script, coverage) in [("LD_PRELOAD=./own.so id", "observed"), ("wc -c own.so", "partial")] {
        let report = analyze("a.zip", zip("", &[("a.sh", script.as_bytes()), ("own.so", &library)]), &[]).report;
        assert_eq!(find(&report["items"], "name", "own.so")["coverage"], coverage, "{script}");
    }
}

#[test]
fn a_package_is_judged_by_installing_it() {
    let control = b"Package: a\nVersion: 1\nArchitecture: all\nMaintainer: A <a@a.example>\nDescription: a\n";
    let files = [
        ("p/DEBIAN/control", &control[..]),
        ("p/usr/bin/a", b"#!/bin/sh\nexit 2\n"),
        ("p/usr/share/a", b"\x01\x02\0\xff"),
    ];
    let analysis = analyze("a.deb", packed("dpkg-deb --root-owner-group -b p out", &files), &[]);
    assert_observed(&analysis);
    assert_eq!(list(&analysis.report["runs"]).len(), 1);
}

#[test]
fn a_dropped_archive_is_unpacked() {
    let analysis = analyze("a.sh", "echo see http://in''side.test/ | xz > /tmp/note.xz", &[]);
    assert_observed(&analysis);
    let archive = find(&analysis.report["items"], "name", "note.xz");
    assert_eq!((&archive["dropped_in"], &archive["parent"]), (&json!(1), &json!(0)));
    assert_eq!(find(&analysis.report["items"], "parent", 1)["links"][0]["url"], "http://inside.test/");
}

#[test]
fn a_listener_is_spoken_to() {
    let script = "import socket, subprocess\nline = socket.create_server(('', 4444)).accept()[0]\n\
                  subprocess.run('sh', stdin=line, stdout=line)";
    let analysis = analyze("a.py", script, &[]);
    let call = find(&analysis.run()["interventions"], "kind", "connect");
    assert!(call["detail"].as_str().unwrap().contains(&format!("uid=1000({})", *USER)), "{call}");
}

#[test]
fn the_terminal_says_in_one_sentence_why_there_is_no_verdict() {
    let analysis = analyze("a.sh", "[ -e /absent ] && curl a.test\necho done", &[]);
    let shown = vivarium().arg("rescore").arg(analysis.evidence("")).output().unwrap().stdout;
    let sentence = "There is no verdict, because code on line 1 never ran, and would use the network: `curl a.test`; \
                    read that code before you trust the file.";
    assert!(String::from_utf8_lossy(&shown).contains(sentence), "{}", String::from_utf8_lossy(&shown));
    assert!(
        std::fs::read_to_string(analysis.evidence("report.html")).unwrap().contains("There is no verdict, because")
    );
}
