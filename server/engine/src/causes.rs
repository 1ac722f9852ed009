//! Formats an error and its causes as one message.

/// Works like `{:#}`, but gives each cause only once. The errors of sqlx and object_store already end with their cause.
pub fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |said, cause| if said.ends_with(&cause) { said } else { format!("{said}: {cause}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_is_said_once() {
        let repeating =
            anyhow::anyhow!("cut off").context("error communicating with database: cut off").context("cannot ask");
        assert_eq!(describe(&repeating), "cannot ask: error communicating with database: cut off");
        assert_eq!(describe(&anyhow::anyhow!("full").context("cannot write")), "cannot write: full");
    }
}
