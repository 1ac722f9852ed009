//! The rules in force: keeping, changing, listing, testing and trying them. `vivarium_analyzers` compiles and applies them.

pub mod change;
pub mod files;
pub mod import;
mod library;
pub mod overview;
mod set;

pub use self::library::Library;
pub use self::set::RuleSet;
