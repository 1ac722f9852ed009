//! The simulated user.

use crate::harness::*;

#[test]
fn prompts_and_dialogs_are_answered_and_that_is_no_finding() {
    let script = r#"
        read -rp 'Continue? [y/N] ' answer; echo "$answer"
        wc -l
        whiptail --yesno Proceed? 10 40 > /dev/tty && echo proceeding
        xmessage -buttons No:1,Yes:7 -default Yes 'Install the update?'; echo $?"#;
    let analysis = analyze("a.sh", script, &["--max-seconds", "240"]);
    assert_eq!((analysis.output(), analysis.rules()), ("y\n1\nproceeding\n7\n", vec![]));
    let kinds = each(&analysis.run()["interventions"], "kind");
    assert!(kinds.contains(&"prompt") && kinds.contains(&"dialog"), "{kinds:?}");
    let shots = each(&analysis.run()["screenshots"], "file");
    assert!(shots.len() >= 2 && analysis.evidence(shots[0]).exists(), "{shots:?}");
}

#[test]
fn the_pointer_moves_while_a_sample_sleeps() {
    let script =
        "for _ in 1 2 3 4 5 6; do xdotool getmouselocation; sleep 60; done | sort -u | tee /tmp/places | wc -l";
    let analysis = analyze("a.sh", script, &["--max-seconds", "240"]);
    let places: u32 = analysis.run()["stdout"].as_str().unwrap().trim().parse().unwrap();
    assert!(places >= 4, "{places}");
}
