//! What a browser did with a page: as events, and as the report sums them up.

use serde::{Deserialize, Serialize};

use crate::hash::Sha256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum PageEvent {
    Navigation(Navigation),
    Request(Request),
    /// What the page showed once it had settled.
    Content(Content),
    Clipboard {
        text: String,
    },
    /// An alert, a confirmation or a prompt.
    Dialog {
        text: String,
    },
    /// `path` is where the guest saved it, which is among the dropped files.
    Download {
        url: String,
        name: String,
        path: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Visit {
    /// Each address that a window went to, in order. The first is the item's own.
    pub redirects: Vec<Navigation>,
    pub requests: Vec<Request>,
    /// Of the last page before the user gave a password, with the forms of all pages.
    #[serde(flatten)]
    pub content: Content,
    pub clipboard: Vec<String>,
    pub dialogs: Vec<String>,
    pub downloads: Vec<Download>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Navigation {
    pub url: String,
    /// `opened`, `http 302` and the like, `refresh`, `script`, `form`, `click` or `window`.
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Request {
    pub method: String,
    pub url: String,
    /// What it is for: `document`, `script`, `fetch`, `image` and so on.
    pub kind: String,
    /// The page that made it.
    pub page: String,
    pub body: String,
    /// It carries the user's password, or comes after one that did.
    pub follows_password: bool,
    pub has_password: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Content {
    pub url: String,
    pub title: String,
    pub text: String,
    pub forms: Vec<Form>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Form {
    pub method: String,
    pub target: String,
    /// Each as `name (type)`.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Download {
    pub url: String,
    pub name: String,
    /// Null if it could not be collected.
    pub sha256: Option<Sha256>,
}

/// Lower case up to the path, no default port, and no fragment.
pub fn canonical_url(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (scheme, host) = (scheme.to_lowercase(), host.to_lowercase());
    let default_port =
        [("http", ":80"), ("https", ":443"), ("ftp", ":21")].into_iter().find(|(known, _)| *known == scheme);
    format!("{scheme}://{}/{path}", default_port.and_then(|(_, port)| host.strip_suffix(port)).unwrap_or(&host))
}

/// The canonical URLs under which a supplied payload answers a request: its own, and that without its query.
pub fn payload_keys(url: &str) -> [String; 2] {
    let url = canonical_url(url);
    [url.clone(), url.split('?').next().unwrap_or_default().into()]
}
