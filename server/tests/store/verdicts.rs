//! The verdict that stands, given a report and analysts' overrides.

use vivarium_model::hash::Sha256;
use vivarium_model::report::{Item, Verdict};
use vivarium_store::actors::Role;
use vivarium_store::request::Handling;
use vivarium_store::results::Outcome;

use crate::rig::Rig;

#[tokio::test]
async fn an_override_of_a_member_reaches_its_archive_until_it_is_withdrawn() {
    let rig = Rig::start("").await;
    let (analyst, _) = rig.token("soc", Role::Analyst).await;
    let (archive, member) = (rig.sent(&analyst, "archive").await, rig.sent(&analyst, "member").await);
    let job = rig.next_job().await;
    let mut report = rig.report_on(&job, Verdict::Clean);
    report.items.push(Item { id: 1, parent: Some(0), sha256: Sha256::of(b"member"), ..report.items[0].clone() });
    assert!(rig.finish(&job, Outcome::of(report)).await.unwrap());
    rig.judge_next(Verdict::Clean).await;

    let member = rig.summary(&analyst, member).await.unwrap();
    rig.set_override(&analyst, &member, Some((Verdict::Malicious, "It steals"))).await.unwrap();
    assert_eq!(rig.verdict(&analyst, archive).await, Some(Verdict::Malicious));
    rig.set_override(&analyst, &member, None).await.unwrap();
    assert_eq!(rig.verdict(&analyst, archive).await, Some(Verdict::Clean));
}

#[tokio::test]
async fn before_the_runs_only_a_finding_gives_an_early_verdict() {
    let rig = Rig::start("").await;
    let (actor, _) = rig.token("one", Role::Submit).await;
    for (name, verdict, early) in [("a", Verdict::Clean, None), ("b", Verdict::Malicious, Some(Verdict::Malicious))] {
        let id = rig.sent(&actor, name).await;
        let job = rig.next_job().await;
        rig.store_early_verdict(&job, &rig.report_on(&job, verdict)).await.unwrap();
        let summary = rig.summary(&actor, id).await.unwrap();
        assert_eq!((summary.early_verdict.map(|it| it.0), summary.verdict.map(|it| it.0)), (early, None));
    }
}

#[tokio::test]
async fn a_changed_report_is_a_new_revision_and_the_old_one_stays() {
    let rig = Rig::start("").await;
    let (actor, _) = rig.token("one", Role::Submit).await;
    let id = rig.sent(&actor, "a").await;
    let job = rig.next_job().await;
    assert!(rig.finish(&job, Outcome::of(rig.report_on(&job, Verdict::Clean))).await.unwrap());
    for _ in 0..2 {
        rig.revise(job.id, &rig.report_on(&job, Verdict::Malicious)).await.unwrap();
    }
    let summary = rig.summary(&actor, id).await.unwrap();
    assert_eq!((summary.revision, rig.verdict(&actor, id).await), (2, Some(Verdict::Malicious)));
    assert!(rig.report_json(&summary, Some(1)).await.unwrap().contains(r#""verdict":"clean""#));
}

#[tokio::test]
async fn a_conviction_yields_only_to_a_later_run_in_the_same_way_under_other_rules() {
    let rig = Rig::start("").await;
    let (actor, _) = rig.token("one", Role::Submit).await;
    let mut verdicts = Vec::new();
    for (verdict, rules, is_opened) in [
        (Verdict::Malicious, "old", true),
        (Verdict::Clean, "old", true),
        (Verdict::Inconclusive, "new", false),
        (Verdict::Clean, "new", true),
    ] {
        let id = rig.send(&actor, "a", Handling { force: true, ..Default::default() }).await.unwrap();
        let job = rig.next_job().await;
        let mut report = rig.report_on(&job, verdict);
        (report.rule_set, report.items[0].details.password) = (rules.into(), is_opened.then(String::new));
        assert!(rig.finish(&job, Outcome::of(report)).await.unwrap());
        verdicts.push(rig.verdict(&actor, id).await.unwrap());
    }
    assert_eq!(verdicts, [Verdict::Malicious, Verdict::Malicious, Verdict::Malicious, Verdict::Clean]);
}
