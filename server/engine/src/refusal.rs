//! Defines the errors whose messages are shown to a client.

/// A request that is declined for a reason which its sender can act on.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    NoLongerKept(String),
    #[error("{0}")]
    QueueFull(String),
    #[error("{0}")]
    DiskLow(String),
}
