//! The folder `vm-templates/`, which the program carries inside it.

use include_dir::{Dir, include_dir};

pub(crate) static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../vm-templates");
