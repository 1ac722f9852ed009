//! Validates the page size that a client asks for.

use anyhow::Result;
use vivarium_engine::refusal::Refusal;

const MAX_PAGE_SIZE: u32 = 1000;

pub fn page_size(asked: Option<u32>, default: u32) -> Result<u32> {
    let size = Some(asked.unwrap_or(default)).filter(|size| (1..=MAX_PAGE_SIZE).contains(size));
    Ok(size.ok_or_else(|| Refusal::Invalid(format!("limit is from 1 to {MAX_PAGE_SIZE}")))?)
}
