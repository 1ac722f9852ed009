//! What each role can find, and what deleting removes.

use vivarium_model::hash::Sha256;
use vivarium_model::report::Verdict;
use vivarium_store::actors::Role;

use crate::rig::Rig;

#[tokio::test]
async fn a_search_pages_through_what_its_actor_may_see() {
    let rig = Rig::start("").await;
    let ((one, _), (other, _)) = (rig.token("one", Role::Submit).await, rig.token("other", Role::Submit).await);
    let (analyst, _) = rig.token("soc", Role::Analyst).await;
    let ids = [rig.sent(&one, "a").await, rig.sent(&other, "b").await, rig.sent(&one, "c").await];
    for (actor, expected) in [(&one, vec![ids[2], ids[0]]), (&analyst, vec![ids[2], ids[1], ids[0]])] {
        let mut page = rig.search(actor, "", None, 1).await.unwrap();
        let mut found = vec![page.analyses[0].id];
        while let Some(cursor) = page.next {
            page = rig.search(actor, "", Some(&cursor), 1).await.unwrap();
            found.extend(page.analyses.iter().map(|summary| summary.id));
        }
        assert_eq!(found, expected);
    }
    assert!(rig.summary(&other, ids[0]).await.is_err());
}

#[tokio::test]
async fn a_sample_is_kept_until_its_last_submission_is_deleted() {
    let rig = Rig::start("").await;
    let ((one, _), (other, _)) = (rig.token("one", Role::Submit).await, rig.token("other", Role::Submit).await);
    let (first, second) = (rig.sent(&one, "a").await, rig.sent(&other, "a").await);
    rig.judge_next(Verdict::Clean).await;
    for (actor, id, is_kept) in [(&one, first, true), (&other, second, false)] {
        rig.delete(actor, id).await.unwrap();
        rig.sweep().await.unwrap();
        assert_eq!(rig.objects.read(Sha256::of(b"a").as_str(), None).await.is_ok(), is_kept);
    }
}
