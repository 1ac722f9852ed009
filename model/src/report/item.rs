//! An item: the submission, or something that was taken out of it.

use serde::{Deserialize, Serialize};

use super::{Network, Program, Verdict};
use crate::hash::Sha256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Item {
    pub id: u32,
    pub parent: Option<u32>,
    /// For a member, its path in what holds it.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub description: String,
    pub size: u64,
    pub sha256: Sha256,
    #[serde(flatten)]
    pub other_hashes: OtherHashes,
    /// The CPU that a program is for.
    #[serde(default)]
    pub architecture: Option<String>,
    /// The worst of its own and of all that it holds.
    pub verdict: Verdict,
    /// Without what it holds.
    #[serde(default)]
    pub own_verdict: Option<Verdict>,
    /// It is no file of its own but a view of its parent, such as a mail's body or a macro's source, and is never run.
    #[serde(default)]
    pub is_excerpt: bool,
    #[serde(flatten)]
    pub details: Details,
    /// The first few, in ASCII or UTF-16.
    #[serde(default)]
    pub strings: Vec<String>,
    #[serde(default)]
    pub decoded: Vec<Decoded>,
    /// Present when the item is a packet capture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
}

/// What older tools and feeds know a file by. Null for a file that was not examined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct OtherHashes {
    pub md5: Option<String>,
    pub sha1: Option<String>,
    /// Also null for a file that is under 50 bytes, or too uniform.
    pub tlsh: Option<String>,
    /// Only for a Windows program that imports something.
    pub imphash: Option<String>,
}

/// What the parser of its format found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Details {
    /// The one that opened it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mail: Option<MailHeaders>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
    pub links: Vec<Link>,
    pub features: Vec<Feature>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct MailHeaders {
    pub from: Vec<String>,
    pub reply_to: Vec<String>,
    /// To, Cc and Bcc.
    pub recipients: Vec<String>,
    pub subject: String,
    pub date: Option<String>,
    pub message_id: Option<String>,
    /// As the headers claim them, such as `spf=pass`. Nothing is verified here.
    pub authentication: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Link {
    pub url: String,
    /// What a reader sees in its place.
    pub text: Option<String>,
    /// The mail filter's link that stood for it.
    pub wrapper: Option<String>,
}

/// Something in a file's structure that acts, hides or misleads. The rules in `signatures/structure` judge it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Feature {
    pub kind: FeatureKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FeatureKind {
    Macro,
    AutoRun,
    Excel4Macro,
    ExternalTemplate,
    ExternalObject,
    Dde,
    Control,
    Script,
    Action,
    Redirect,
    Form,
    SmuggledFile,
    Command,
    EmbeddedFile,
    QrCode,
    Packed,
    EncodedPowershell,
    DisguisedName,
    EscapingName,
    HiddenMember,
    PasswordInMail,
}

impl FeatureKind {
    /// Whether opening the file would do something that reading it cannot show.
    pub fn is_active(self) -> bool {
        matches!(
            self,
            Self::Macro
                | Self::Excel4Macro
                | Self::ExternalTemplate
                | Self::ExternalObject
                | Self::Dde
                | Self::Control
                | Self::Script
                | Self::Action
                | Self::Redirect
                | Self::Form
                | Self::SmuggledFile
                | Self::Command
        )
    }
}

/// Text that a file holds in an encoded form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Decoded {
    pub encoding: Encoding,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Base64,
    Hex,
    Powershell,
}
