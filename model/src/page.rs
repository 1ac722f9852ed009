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
    /// The user had just sent a form off.
    pub follows_form: bool,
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
