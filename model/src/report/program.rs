//! What the headers of an ELF, PE or Mach-O file say.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Program {
    /// The fields of its format, by name.
    pub header: BTreeMap<String, String>,
    pub sections: Vec<Section>,
    pub libraries: Vec<String>,
    /// For a Windows program, as `library!function`.
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    pub resources: Vec<Resource>,
    /// What follows all that the headers account for.
    pub overlay: Option<Overlay>,
    /// The signature is not checked.
    pub has_signature: bool,
    pub dotnet: Option<DotNet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Section {
    pub name: String,
    pub size: u64,
    /// In bits for each byte, from 0 to 8.
    pub entropy: f64,
    /// As `rwx`.
    pub access: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Resource {
    /// Its type, name and language.
    pub name: String,
    pub size: u64,
    pub entropy: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overlay {
    pub offset: u64,
    pub size: u64,
    pub entropy: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct DotNet {
    pub runtime: String,
    pub module: String,
    /// Those of its types, methods and fields, and of what it refers to.
    pub names: Vec<String>,
    /// The literals in its code.
    pub strings: Vec<String>,
}
