//! Formats what a run did on Windows or in a browser as lines for the terminal.

use vivarium_engine::defang::defang_all;
use vivarium_model::page::Visit;
use vivarium_model::report::{Installed, Run};
use vivarium_model::text::shorten;

pub fn windows(run: &Run) -> Vec<String> {
    let changes = run.registry.iter().filter(|entry| entry.is_change()).map(|entry| {
        let (value, data) =
            (if entry.value.is_empty() { "" } else { "\\" }, if entry.data.is_empty() { "" } else { " = " });
        format!(
            "{:12} {}{value}{}{data}{}",
            entry.action.replace('_', " "),
            entry.key,
            entry.value,
            shorten(&entry.data, 120)
        )
    });
    let installed = |kind: &'static str| move |it: &Installed| format!("{kind:12} {}  {}", it.name, it.command);
    let injections =
        run.injections.iter().map(|it| format!("{:12} {} into {} ({})", it.action, it.pid, it.target_name, it.target));
    let others =
        run.services.iter().map(installed("service")).chain(run.tasks.iter().map(installed("task"))).chain(injections);
    let mutexes = run.mutexes.iter().map(|name| format!("{:12} {name}", "mutex"));
    others.chain(mutexes).chain(changes).map(|line| defang_all(&line)).collect()
}

pub fn page(visit: &Visit) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |kind: &str, text: String| lines.push(format!("{kind:9} {}", shorten(&defang_all(&text), 200)));
    visit.redirects.iter().for_each(|hop| add(&hop.cause, hop.url.clone()));
    add(
        "shows",
        [visit.content.title.as_str()]
            .into_iter()
            .chain(visit.content.text.split_whitespace())
            .collect::<Vec<_>>()
            .join(" "),
    );
    visit
        .content
        .forms
        .iter()
        .for_each(|form| add("fields", format!("{}  {} {}", form.fields.join(", "), form.method, form.target)));
    visit
        .requests
        .iter()
        .filter(|request| request.has_password)
        .for_each(|request| add("password", format!("sent to {}", request.url)));
    visit.dialogs.iter().for_each(|text| add("dialog", text.clone()));
    visit.clipboard.iter().for_each(|text| add("clipboard", text.clone()));
    visit.downloads.iter().for_each(|download| add("download", format!("{}  from {}", download.name, download.url)));
    lines
}
