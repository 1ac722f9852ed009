//! Memory, dropped files and the screen.

use std::fs;

use vivarium_model::hash::Sha256;

use crate::harness::*;

const MAX_STRAYS: usize = 2;

#[test]
fn a_string_decoded_in_a_short_run_is_found_in_its_process() {
    for (name, content) in [
        ("a.py", b"hidden = 'x/tset.neddih//:ptth'[::-1]".to_vec()),
        ("a.pl", b"my $hidden = reverse 'x/tset.neddih//:ptth';".to_vec()),
        ("a.sh", b"hidden=$(rev <<< x/tset.neddih//:ptth); ls -lR /etc > /dev/null 2>&1; true".to_vec()),
        ("a", compile("decoder.c", &["-static"])),
    ] {
        let analysis = analyze(name, content, &[]);
        let indicators = &analysis.report["indicators"];
        assert!(
            list(&find(indicators, "value", "http://hidden.test/x")["sources"]).contains(&"process_memory".into()),
            "{name}"
        );
        let of_the_network = list(indicators).iter().filter(|indicator| indicator["kind"] != "sha256");
        assert!(
            of_the_network
                .map(|indicator| indicator["value"].as_str().unwrap())
                .all(|value| value.contains("hidden.test")),
            "{indicators:#}"
        );
    }
}

#[test]
fn memory_made_executable_is_dumped_before_it_is_wiped() {
    let analysis = analyze("unpacker", compile("decoder.c", &[]), &[]);
    let dump = find(&analysis.run()["memory"], "kind", "executable");
    assert_eq!(
        (&dump["pid"], &dump["image"]),
        (&analysis.run()["processes"][0]["pid"], &format!("/home/{}/Downloads/unpacker", *USER).into())
    );
    assert!(fs::read(analysis.evidence(dump["file"].as_str().unwrap())).unwrap().starts_with(b"\xc3unpacked"));
}

#[test]
fn the_guests_own_strings_are_filtered_out() {
    let script = "{ curl https://a.test; wget -O- https://a.test; curl -V; gcc -v; ssh -V; sudo -l; openssl version -a; perl -V; python3 -c 'import ssl, email, xml.dom'; } > /dev/null 2>&1; \
                  cp /usr/bin/wget /tmp/copy";
    let analysis = analyze("a.sh", script, &[]);
    let indicators = &analysis.report["indicators"];
    let is_meant = |value: &&str| value.contains("a.test") || value.starts_with('/') || !value.contains('.');
    // These programs hold hundreds. What freed memory makes of one differs from run to run, and may pass for a new one.
    assert!(each(indicators, "value").iter().filter(|value| !is_meant(value)).count() <= MAX_STRAYS, "{indicators:#}");
}

#[test]
fn the_full_image_and_the_screen_are_saved() {
    let analysis = analyze("a.sh", "sleep infinity", &["--full-memory", "--max-seconds", "3"]);
    assert_eq!(each(&analysis.report["gaps"], "code"), ["limit_exceeded"]);
    let image =
        fs::read(analysis.evidence(find(&analysis.run()["memory"], "kind", "full")["file"].as_str().unwrap())).unwrap();
    assert_eq!(image.len(), 1 << 30);
    assert!(memchr::memmem::find(&image, b"Linux version 6.").is_some());
    assert!(
        fs::read(analysis.evidence(each(&analysis.run()["screenshots"], "file")[0])).unwrap().starts_with(b"\x89PNG")
    );
}

#[test]
fn everything_written_is_kept_however_briefly_it_lived() {
    let analysis = analyze_sample("fleeting.py", &[]);
    let expected: Vec<_> = analysis.output().lines().collect();
    assert_eq!(expected.len(), 10);
    for line in expected {
        let (how, sha256) = line.split_once(' ').unwrap();
        assert!(each(&analysis.run()["dropped"], "sha256").contains(&sha256), "a file that was {how} is missing");
        assert_eq!(
            Sha256::of(&fs::read(analysis.evidence(&format!("runs/1/dropped/{sha256}"))).unwrap()).as_str(),
            sha256
        );
    }
    assert_eq!(find(&analysis.run()["dropped"], "path", "/tmp/moved/inside")["type"], "data");
}

#[test]
fn limits_on_dropped_files_are_gaps() {
    let home = home_with("[limits]\ndropped_files = 5\ndropped_file_mib = 1");
    let analysis = analyze_in(
        home.path(),
        "a.sh",
        "head -c 2000000 /dev/urandom > big; for n in {1..9}; do echo $n > $n; done",
        &[],
    );
    analysis.assert_gap("limit_exceeded", "dropped_files = 5");
    analysis.assert_gap("limit_exceeded", "dropped_file_mib = 1");
    assert_eq!(list(&analysis.run()["dropped"]).len(), 5);
}
