//! The `[jail]` table.

use serde::Deserialize;
use vivarium_sandbox::jail::Isolation;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jail {
    pub parsers: Isolation,
}
