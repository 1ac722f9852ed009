//! Tracks what is left of a submission's unpacking limits. The budget lives outside the jail, where a parser cannot
//! change it.

use vivarium_model::policy::{Limits, MAX_INPUT_BYTES, mib};

/// How much of an oversized member is still examined. Padding usually comes after the part that matters.
pub const HEAD_BYTES: u64 = 8 << 20;
/// After an oversized member, the others share this much, so that a bomb cannot hide a small file beside it.
const AFTER_OVERSIZE_BYTES: u64 = 48 << 20;

pub struct UnpackBudget {
    limits: Limits,
    members: u32,
    bytes: u64,
    /// The gap's text for whichever limit determined `bytes`.
    tightest: String,
}

impl UnpackBudget {
    pub fn new(limits: Limits, submitted_bytes: u64) -> Self {
        let by_ratio = submitted_bytes.saturating_mul(limits.ratio.into()).max(mib(limits.ratio_free_mib));
        let (bytes, tightest) = match by_ratio < mib(limits.expanded_mib) {
            true => (
                by_ratio,
                format!("the submission expands to more than {} times its size (limits.ratio)", limits.ratio),
            ),
            false => (
                mib(limits.expanded_mib),
                format!("the submission expands to more than {} MiB (limits.expanded_mib)", limits.expanded_mib),
            ),
        };
        Self { limits, members: limits.members, bytes, tightest }
    }

    /// Returns how many bytes the next member may have, or why it is refused. A member that claims to be oversized is
    /// believed, and gets only [`HEAD_BYTES`].
    pub fn room(&mut self, depth: u32, claimed: Option<u64>) -> Result<u64, String> {
        if depth > self.limits.depth {
            return Err(format!("it lies {} containers deep (limits.depth), so it was not opened", self.limits.depth));
        }
        let too_many = || {
            format!(
                "the submission holds more than {} items (limits.members), and the rest were left",
                self.limits.members
            )
        };
        self.members = self.members.checked_sub(1).ok_or_else(too_many)?;
        match self.bytes.min(MAX_INPUT_BYTES) {
            0 => Err(format!("{}, and the rest was left", self.tightest)),
            room if claimed.is_some_and(|claimed| claimed > room) => Ok(room.min(HEAD_BYTES)),
            room => Ok(room),
        }
    }

    /// Charges the budget for a member that was unpacked earlier.
    pub fn count(&mut self, size: u64) {
        self.members = self.members.saturating_sub(1);
        self.spend(size);
    }

    pub fn spend(&mut self, size: u64) {
        self.bytes = self.bytes.saturating_sub(size);
    }

    /// Charges the budget for a member that exceeded its `room`, and returns a description of the limit.
    pub fn overspend(&mut self, room: u64) -> String {
        let limit = if self.bytes > MAX_INPUT_BYTES { "it is over the size limit of 1 GiB" } else { &self.tightest };
        let said = format!("{limit}, so only its start was examined");
        self.bytes = self.bytes.saturating_sub(room.min(HEAD_BYTES)).min(AFTER_OVERSIZE_BYTES);
        said
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Each member has a real size, and may claim any other.
        #[test]
        fn no_run_of_members_gets_past_the_limits(
            submitted in 0_u64..1 << 30,
            members in prop::collection::vec((0_u64..1 << 32, 0_u32..33, prop::option::of(0_u64..1 << 31)), 0..200),
        ) {
            let limits = Limits { members: 100, ..Limits::default() };
            let (mut budget, mut kept, mut read, mut count) = (UnpackBudget::new(limits, submitted), 0, 0, 0);
            for (size, claimed) in members.into_iter().map(|(size, shift, claimed)| (size >> shift, claimed)) {
                let Ok(room) = budget.room(1, claimed) else { continue };
                if size > room { drop(budget.overspend(room)) } else { budget.spend(size) }
                (kept, read, count) = (kept + if size > room { room.min(HEAD_BYTES) } else { size }, read + size.min(room), count + 1);
            }
            let most = mib(limits.expanded_mib).min(mib(limits.ratio_free_mib).max(submitted * 200));
            prop_assert!(count <= 100 && kept <= most && read <= most + 4 * AFTER_OVERSIZE_BYTES);
        }
    }
}
