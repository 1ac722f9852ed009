//! Compares the time to serve the report page of a very busy run with that of a quiet one.
//!
//! It fetches the summary tab in a logged-in session, and leaves out the browser's time. The other tabs read the whole
//! report, so they do slow down as it grows.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use reqwest::blocking::Response;
use reqwest::blocking::multipart::Part;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::Value;

use super::rig::Rig;
use super::{Bench, Outcome, medians};

const LOADS_PER_ROUND: u32 = 40;

pub fn report_page(bench: &Bench) -> Result<Vec<Outcome>> {
    let rig = Rig::start(bench, 1)?;
    let run = |count: u32| {
        let sample = Part::text(include_str!("samples/busy.py")).file_name("busy.py");
        let id = rig.submit(&format!("wait=3600&max_seconds=3000&arg={count}"), sample)?["id"].clone();
        let report: Value = rig.get(&format!("/api/v1/analyses/{id}/report")).send()?.error_for_status()?.json()?;
        anyhow::Ok((id, report["runs"][0]["events"].as_u64().context("it did not run")?))
    };
    // Python's start-up adds events of its own, so the quiet run has more than 400.
    let ((quiet, few), (busy, many)) = (run(400)?, run(500_000)?);
    ensure!(few < 600 && many >= 500_000, "the runs have {few} and {many} events");

    let cookie = log_in(&rig)?;
    let time = |id: &Value| {
        let started = Instant::now();
        for _ in 0..LOADS_PER_ROUND {
            let page = rig.client.get(format!("{}/analyses/{id}", rig.url)).header(COOKIE, &cookie).send()?.text()?;
            ensure!(page.contains("What ran"), "that is not the report page: {page}");
        }
        Ok((started.elapsed() / LOADS_PER_ROUND).as_secs_f64() * 1000.0)
    };
    let [small, large] = medians(|| Ok([time(&quiet)?, time(&busy)?]))?;
    let figures = format!(
        "{large:.2} ms with {many} events, {small:.2} ms with {few}: {:.2} times (target: at most 2)",
        large / small
    );
    Ok(vec![Outcome { figures, is_met: large <= 2.0 * small }])
}

fn log_in(rig: &Rig) -> Result<String> {
    let cookie_of =
        |response: &Response| Some(response.headers().get(SET_COOKIE)?.to_str().ok()?.split(';').next()?.to_owned());
    let (password, url) = (rig.command(&["user", "create", "bench"])?, format!("{}/login", rig.url));
    let form = rig.client.get(&url).send()?;
    let (cookie, page) = (cookie_of(&form).context("there is no cookie")?, form.text()?);
    let token = page
        .split("name=\"csrf\" value=\"")
        .nth(1)
        .and_then(|rest| rest.split('"').next())
        .context("there is no form")?;
    let request =
        rig.client.post(&url).header(COOKIE, cookie).header("content-type", "application/x-www-form-urlencoded");
    cookie_of(&request.body(format!("csrf={token}&name=bench&password={password}")).send()?).context("the login failed")
}
