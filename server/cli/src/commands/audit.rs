//! Implements `vivarium audit`, which prints the latest entries of the audit log.

use anyhow::Result;
use vivarium_model::text::escape;
use vivarium_service::with_store;
use vivarium_store::audit::AuditEntry;

use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the entries that hold all of these words.
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// How many of the latest entries.
    #[arg(long, value_name = "N", default_value_t = 100)]
    last: u32,
    /// Print one JSON object on a line.
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for entry in with_store(async |store| store.audit_log(&arguments.words.join(" "), "", None, arguments.last).await)?
        .iter()
        .rev()
    {
        terminal::print(&(if arguments.json { serde_json::to_string(entry)? } else { line(entry) } + "\n"))?;
    }
    Ok(())
}

fn line(AuditEntry { time, actor, address, action, submission, detail, .. }: &AuditEntry) -> String {
    let (address, id) = (address.as_deref().unwrap_or("-"), submission.map(|id| format!("{id} ")).unwrap_or_default());
    escape(&format!("{}  {actor:20} {address:15} {action:9} {id}{detail}", time.format("%FT%TZ")))
}
