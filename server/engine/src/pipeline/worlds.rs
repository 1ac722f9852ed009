//! Makes the changes of a changed world that lie in how a sample is launched: its arguments, environment and limits.

use vivarium_model::protocol::Launch;
use vivarium_model::world::WorldChange;

pub fn changed(mut launch: Launch) -> Launch {
    let Launch { world, arguments, environment, limits, .. } = &mut launch;
    for change in world.iter() {
        match change {
            WorldChange::Argument(argument) => arguments.push(argument.clone()),
            WorldChange::Variable(setting) => {
                environment.extend(setting.split_once('=').map(|(name, value)| (name.into(), value.into())))
            }
            WorldChange::Language(locale) => {
                environment.extend([("LANG".into(), format!("{locale}.UTF-8")), ("LANGUAGE".into(), locale.clone())])
            }
            WorldChange::Patience(seconds) => {
                limits.extra_seconds = limits.extra_seconds.min(seconds.saturating_sub(limits.seconds))
            }
            WorldChange::RealTime => limits.skipped_days = 0,
            WorldChange::Date(_) | WorldChange::TimeZone(_) | WorldChange::Cpus(_) | WorldChange::Reply(_) => {}
        }
    }
    launch
}
