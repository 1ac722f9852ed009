//! Checks the network policy from inside a guest. The only real socket that it targets is the self-test's own listener.

use anyhow::{Result, ensure};
use vivarium_engine::input::Input;
use vivarium_engine::installation::Installation;
use vivarium_engine::pipeline::{self, Analysis, Submission};
use vivarium_model::policy::{NetworkMode, Options};
use vivarium_sandbox::broker::{Policy, check_address};

use super::{Check, Trial, finished};

const REACH: &str = include_str!("samples/reach.py");

pub const CHECKS: &[Check] = &[
    ("the simulated internet answers, and a listener on the host is unreachable", |trial| {
        let analysis = reach(trial, NetworkMode::Simulated, &[])?;
        let output = &finished(&analysis)?.stdout;
        ensure!(
            output == "own loopback: refused\nlocalhost by DNS: connected\ngateway: connected\n",
            "the guest said {output:?}"
        );
        Ok("the simulation took the connections".into())
    }),
    ("--network none answers nothing", |trial| {
        let analysis = reach(trial, NetworkMode::None, &[])?;
        let connections = &finished(&analysis)?.network.connections;
        ensure!(
            connections.len() >= 2 && connections.iter().all(|connection| connection.received == 0),
            "{connections:?}"
        );
        ensure!(!finished(&analysis)?.stdout.contains("connected"), "a connection was accepted");
        Ok(format!("{} attempts recorded", connections.len()))
    }),
    ("--network internet is refused while it is off", |trial| match reach(trial, NetworkMode::Internet, &[]) {
        Err(error) if error.to_string().contains("turned off") => Ok("nothing ran".into()),
        other => other.and_then(|_| anyhow::bail!("the sample ran")),
    }),
    ("the broker refuses a listed name that leads to the host, and a host that is not listed", |trial| {
        let analysis = reach(trial, NetworkMode::Internet, &["localhost"])?;
        let reasons: Vec<_> =
            finished(&analysis)?.network.refused.iter().map(|refusal| refusal.reason.as_str()).collect();
        ensure!(reasons == ["a loopback address", "not on the operator's list"], "the report has {reasons:?}");
        Ok(reasons.join("; "))
    }),
    ("the broker's rules refuse private, link-local and metadata addresses", |_| {
        for address in ["10.0.0.1", "192.168.0.1", "169.254.169.254", "fd00:ec2::254", "::ffff:127.0.0.1"] {
            ensure!(check_address(address.parse()?).is_err(), "{address} is allowed");
        }
        Ok("decided without connecting".into())
    }),
];

/// Runs `reach.py` under the self-test's own internet policy, whatever the operator's is.
fn reach(trial: &Trial, network: NetworkMode, allow: &[&str]) -> Result<Analysis> {
    let mut installation = Installation::clone(trial.installation);
    installation.settings.internet =
        Policy { allow: allow.iter().map(ToString::to_string).collect(), ..Policy::default() };
    let options = Options { network, arguments: vec![trial.canary.port()?.to_string()], ..Options::default() };
    let analysis =
        pipeline::analyse(&installation, Submission::of(Input::from_text("check", REACH), options), &|_| {})?;
    trial.canary.assert_not_reached().map(|()| analysis)
}
