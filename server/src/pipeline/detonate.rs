//! Runs one item in a guest, and adds the run to the evidence.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use anyhow::Result;
use vivarium_model::evidence::{GUEST_STRINGS, Manifest, StoredRun};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::NetworkMode;
use vivarium_model::protocol::{Launch, Purpose};
use vivarium_model::report::{Gap, GapCode};
use vivarium_sandbox::broker::Broker;
use vivarium_sandbox::guest::{Guest, files};
use vivarium_sandbox::run::{MemoryTimes, Order, Run};

use super::choice::Due;
use super::evidence::Evidence;
use super::layout::{Layout, MAX_FILES, lay_out};
use super::standby::Ready;
use super::{Submission, failure, vetting};
use crate::installation::Installation;

/// For the self-test and the benchmark.
#[derive(Clone, Copy, Default)]
pub struct Measurements {
    /// The jail's use of the CPU from the sample's start on, and how long that was.
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: MemoryTimes,
}

pub struct Detonation<'a> {
    pub installation: &'a Installation,
    pub guest: &'a Guest,
    pub evidence: &'a Evidence,
    pub submission: &'a Submission,
    pub due: &'a Due,
    pub seed: u32,
}

impl Detonation<'_> {
    /// A run that fails is a gap in the manifest, beside whatever it left.
    pub fn run(&self, manifest: &mut Manifest, ready: Option<Ready>) -> Result<Measurements> {
        let options = &self.submission.options;
        let number = manifest.runs.len() as u32 + 1;
        let folder = self.evidence.create_run(number)?;
        let layout = lay_out(&manifest.items[self.due.item as usize], manifest, self.submission);
        let restored = match ready {
            Some(ready) => ready.adopt(&folder, &options.limits),
            None => Run::restore(self.guest, &folder, self.due.run_as, self.seed, &options.limits, layout.bytes()),
        };
        let mut run = match restored {
            Ok(run) => run,
            Err(error) => {
                manifest.gaps.push(failure(self.due.item, "restoring the guest", &error));
                return self.evidence.writing(fs::remove_dir_all(folder)).map(|()| Measurements::default());
            }
        };
        self.submission.oversight.run.get_or_init(|| folder.clone());
        let is_online = options.network == NetworkMode::Internet;
        let broker = is_online.then(|| Broker::start(self.installation.settings.internet.clone())).transpose()?;
        let (measured, left_out) = (self.drive(&mut run, &layout, manifest, broker.as_ref()), layout.left_out);
        let layers = run.jail.layers.clone();
        run.jail.close()?;
        if let Err(error) = vetting::check_run_folder(&folder, &options.limits, self.guest.hardware.memory_mib) {
            manifest.gaps.push(failure(self.due.item, "the run", &error));
            return self.evidence.writing(fs::remove_dir_all(folder)).map(|()| Measurements::default());
        }

        manifest.gaps.extend(measured.as_ref().err().map(|error| failure(self.due.item, "the run", error)));
        if left_out > 0 {
            let detail = format!(
                "it ran without {left_out} of the files that it came with: a guest is given {MAX_FILES}, of 1 GiB in all"
            );
            manifest.gaps.push(Gap { code: GapCode::LimitExceeded, item: self.due.item, detail });
        }
        manifest.runs.push(StoredRun {
            number,
            item: self.due.item,
            launcher: Some(self.due.launcher),
            run_as: Some(self.due.run_as),
            template: self.guest.recipe.name.into(),
            persona: self.guest.persona().into(),
            seed: Some(self.seed),
            accelerator: self.guest.hardware.accelerator,
            layers: layers.in_force,
            missing_layers: layers.missing,
            refused: broker.map(|broker| broker.refusals()).unwrap_or_default(),
            reused: false,
        });
        // Only a subverted jail leaves a folder of this name.
        let _ = fs::remove_dir_all(folder.join(GUEST_STRINGS));
        self.evidence.writing(fs::copy(self.guest.snapshot_file(files::KNOWN_STRINGS), folder.join(GUEST_STRINGS)))?;
        Ok(measured.unwrap_or_default())
    }

    fn drive(
        &self,
        run: &mut Run,
        layout: &Layout,
        manifest: &Manifest,
        broker: Option<&Broker>,
    ) -> Result<Measurements> {
        let Submission { options, oversight, .. } = self.submission;
        oversight.cancellation.cover(&run.jail)?;
        for (path, stored) in &layout.files {
            run.give_file(path, &File::open(self.evidence.item(stored))?)?;
        }
        for payload in &manifest.payloads {
            run.give_payload(&payload.name, &File::open(self.evidence.item(payload))?)?;
        }
        broker.map(|broker| run.give_broker(broker)).transpose()?;
        // A package's questions have defaults, and the simulated user knows no better answer.
        let unasked =
            (self.due.launcher == Launcher::Package).then(|| ("DEBIAN_FRONTEND".into(), "noninteractive".into()));
        let launch = Launch {
            name: layout.files[0].0.clone(),
            launcher: self.due.launcher,
            exports: self.due.exports.clone(),
            arguments: options.arguments.clone(),
            environment: unasked.into_iter().chain(options.environment.clone()).collect(),
            limits: options.limits,
            purpose: Purpose::Analysis,
        };
        let authority = self.installation.authority.clone();
        let (started, cpu_before) = (Instant::now(), run.jail.usage().cpu);
        let memory =
            run.start(Order { launch, network: options.network, authority, full_memory: options.full_memory })?;
        Ok(Measurements { cpu: run.jail.usage().cpu.saturating_sub(cpu_before), wall: started.elapsed(), memory })
    }
}
