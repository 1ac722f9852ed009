//! The `[jail]` settings, which choose how parser jails are isolated.

use serde::Deserialize;
use vivarium_sandbox::jail::Isolation;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jail {
    pub parsers: Isolation,
}
