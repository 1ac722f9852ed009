//! The report's record of an Authenticode signature.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Signature {
    pub status: SignatureStatus,
    /// The reason for the status, in words.
    pub detail: String,
    /// Whether the file has the hash that the signature names. It is null if that could not be checked.
    pub hash_matches: Option<bool>,
    /// The hash's algorithm, such as `sha256`.
    pub algorithm: Option<String>,
    /// The subject of the signer's certificate. Anyone can claim any name, unless the status is `trusted`.
    pub signer: Option<String>,
    pub issuer: Option<String>,
    /// The serial number of the signer's certificate, in hex.
    pub serial: Option<String>,
    /// The SHA-1 of the signer's certificate, as Windows shows it.
    pub thumbprint: Option<String>,
    /// When it was signed, if a time stamp under a trusted root says so.
    pub stamped: Option<String>,
    /// The subject of the operator's root that the chain reaches.
    pub root: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SignatureStatus {
    /// It is intact, and its chain reaches a root that the operator trusts. Revocation is not checked.
    Trusted,
    /// It is intact, but has no such chain.
    Untrusted,
    /// The file was changed after it was signed, or the signature is forged or damaged.
    Broken,
    /// It uses an algorithm that Vivarium cannot check.
    #[default]
    Unchecked,
}
