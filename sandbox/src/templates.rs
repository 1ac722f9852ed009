//! Embeds the folder `vm-templates/` in the program.

use include_dir::{Dir, include_dir};

pub(crate) static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../vm-templates");
