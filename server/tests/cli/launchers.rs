//! What runs, what is only examined, and what cannot start.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::harness::*;

#[test]
fn scripts_run_as_people_save_them() {
    let utf16: Vec<u8> = "\u{feff}print('ran')\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content, kind) in [
        ("windows.sh", &b"\xef\xbb\xbf#!/bin/sh\r\nif true; then\r\n echo ran\r\nfi\r\n"[..], "shell"),
        ("bare", b"echo ran", "shell"),
        ("wrong.sh", b"import sys\nprint('ran')\n", "python"),
        ("notepad.py", &utf16, "python"),
        ("elsewhere", b"\n#!/opt/local/bin/perl -w\nprint qq(ran\\n);\n", "perl"),
        ("other", b"#!/usr/bin/awk -f\nBEGIN { print \"ran\" }\n", "script"),
    ] {
        let analysis = analyze(name, content, &[]);
        assert_eq!(
            (analysis.output(), analysis.report["items"][0]["type"].as_str().unwrap()),
            ("ran\n", kind),
            "{name}"
        );
        assert_eq!(analysis.report["verdict"], "clean", "{name}");
    }
}

#[test]
fn static_and_dynamic_programs_run() {
    for flags in [&["-static"][..], &[]] {
        let analysis = analyze("hello", compile("hello.c", flags), &["--arg", "there"]);
        assert_eq!((analysis.output(), &analysis.report["verdict"]), ("hello there\n", &"clean".into()));
    }
}

#[test]
fn arguments_environment_companions_and_exit_code_get_through() {
    let folder = tempfile::tempdir().unwrap();
    let companion = folder.path().join("data.txt");
    fs::write(&companion, "beside\n").unwrap();
    let options =
        ["--arg", "-n", "--arg", "a b", "--env", "K=v=w", "--with", companion.to_str().unwrap(), "--as", "root"];
    let analysis = analyze("a.sh", "echo \"[$1][$2] $K $(id -un)\"; cat data.txt >&2; exit 7", &options);
    let run = analysis.run();
    assert_eq!(
        (&run["stdout"], &run["stderr"], &run["exit_code"]),
        (&"[-n][a b] v=w root\n".into(), &"beside\n".into(), &7.into())
    );
    analysis.assert_gap("failed", "exit code 7");
}

#[test]
fn what_cannot_start_is_inconclusive_with_its_cause() {
    let (program, dynamic) = (compile("hello.c", &["-static"]), compile("hello.c", &[]));
    let at = memchr::memmem::find(&dynamic, b"libc.so.6").unwrap();
    let lacking = [&dynamic[..at], b"libq", &dynamic[at + 4..]].concat();
    let for_mainframe = [&program[..18], &[22, 0], &program[20..]].concat();
    for (content, code, cause) in [
        (&program[..program.len() / 2], "did_not_start", "cut short"),
        (&lacking, "did_not_start", "libq.so.6"),
        (&compile("hello.c", &["-Wl,--dynamic-linker=/lib/ld-none.so"]), "did_not_start", "loader"),
        (b"#!/usr/bin/env ruby\nputs 1\n", "did_not_start", "ruby"),
        (b"import no_such_module\n", "did_not_start", "no_such_module"),
        (b"#!/bin/bash\nif true; then\n echo", "did_not_start", "unexpected end of file"),
        (&for_mainframe, "unsupported", "s390"),
        (b"\0\0\0\0\0\0\0**ACE**", "unsupported", "no launcher"),
        (b"ITSF\x03\0\0\0", "corrupt", "headers are damaged"),
    ] {
        let analysis = analyze("sample", content, &[]);
        analysis.assert_gap(code, cause);
        assert_eq!(analysis.report["verdict"], "inconclusive");
    }
}

#[test]
fn text_data_and_empty_files_are_examined_not_run() {
    for (content, verdict, coverage, gaps) in [
        (&b"Dear Sam,\nsee https://notes.test/a for the agenda.\n"[..], "clean", "inert", &[][..]),
        (b"", "clean", "inert", &[]),
        (b"\x01\x02\0\xff", "inconclusive", "partial", &["unknown_format"]),
    ] {
        let report = analyze("file", content, &[]).report;
        assert_eq!((&report["verdict"], list(&report["runs"]).len()), (&verdict.into(), 0));
        assert_eq!((&report["items"][0]["coverage"], &each(&report["gaps"], "code")[..]), (&coverage.into(), gaps));
    }
}

#[test]
fn static_analysis_of_a_script_is_not_clean() {
    let analysis = analyze("a.sh", "curl http://static.test/x", &["--static"]);
    analysis.assert_gap("not_run", "--static");
    assert_eq!(find(&analysis.report["indicators"], "value", "http://static.test/x")["sources"][0], "sample");
}

#[test]
fn any_file_name_works() {
    let awkward = analyze(OsStr::from_bytes(b"-rf $(x) \xff\x1b[2J\n'.sh"), "echo ran", &[]);
    assert_eq!(
        (awkward.output(), &awkward.report["items"][0]["name"]),
        ("ran\n", &"-rf $(x) \\xff\x1b[2J\n'.sh".into())
    );
    let long = format!("../../{}.sh", "n".repeat(300));
    assert_eq!(analyze("a", "dirname \"$0\"", &["--name", &long]).output(), format!("/home/{}/Downloads\n", *USER));
}
