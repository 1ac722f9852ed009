//! The events that a browser records while it shows a page, and their summary in the report.

use serde::{Deserialize, Serialize};

use crate::hash::Sha256;

/// The most commands from one page's clipboard that are run.
pub const MAX_COMMANDS: usize = 12;
/// Where the office suite's driver leaves a script that repeats what a document's macros asked of Windows.
pub const MACRO_REPLAY: &str = "/run/user/1000/macro.js";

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
    /// The browser downloaded a file to `path` in the guest. The file is among the run's dropped files.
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
    /// The content of the last page before the user entered a password, with the forms of all pages.
    #[serde(flatten)]
    pub content: Content,
    pub clipboard: Vec<String>,
    /// The commands among the clipboard's texts, each as the script that it becomes an item as.
    #[serde(default)]
    pub commands: Vec<PastedCommand>,
    pub dialogs: Vec<String>,
    pub downloads: Vec<Download>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PastedCommand {
    pub for_windows: bool,
    /// Whether it is for PowerShell's window, and not for the Run dialog or `cmd`.
    #[serde(default)]
    pub for_powershell: bool,
    pub script: String,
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
    /// The resource type: `document`, `script`, `fetch`, `image` and so on.
    pub kind: String,
    /// The URL of the page that made the request.
    pub page: String,
    pub body: String,
    /// Whether this request or an earlier one carried the user's password.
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
    /// The form's fields, each as `name (type)`.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Download {
    pub url: String,
    pub name: String,
    /// Null if the file could not be collected.
    pub sha256: Option<Sha256>,
}

/// Returns the URL with its scheme and host in lower case, and without a default port or a fragment.
pub fn canonical_url(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (scheme, host) = (scheme.to_lowercase(), host.to_lowercase());
    let default_port =
        [("http", ":80"), ("https", ":443"), ("ftp", ":21")].into_iter().find(|(known, _)| *known == scheme);
    format!("{scheme}://{}/{path}", default_port.and_then(|(_, port)| host.strip_suffix(port)).unwrap_or(&host))
}

/// Returns the keys under which a request's supplied payload is looked up: its canonical URL with
/// and without the query.
pub fn payload_keys(url: &str) -> [String; 2] {
    let url = canonical_url(url);
    [url.clone(), url.split('?').next().unwrap_or_default().into()]
}
