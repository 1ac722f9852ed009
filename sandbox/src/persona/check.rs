//! Validates a persona. It refuses values that no real computer would have, and names the field at fault.

use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::Value;

use super::pattern::draw;
use super::{Persona, SCREENS, STOCK};

const GIVEAWAYS: [&str; 10] =
    ["qemu", "bochs", "kvm", "seabios", "vmware", "vbox", "virtual", "xen ", "sandbox", "vivarium"];
const VIRTUAL_CARDS: [&str; 8] =
    ["00:05:69", "00:0c:29", "00:15:5d", "00:16:3e", "00:1c:14", "00:1c:42", "00:50:56", "08:00:27"];
const MAX_TEXT_BYTES: usize = 64;
/// The guest's root file system must fit.
const MIN_GIGABYTES: u32 = 250;
const MAX_GIGABYTES: u32 = 8000;
/// With fewer random characters, two installations could well get the same value.
const MIN_DRAWN: usize = 4;
const SECONDS_PER_YEAR: u64 = 31_556_952;

pub fn check(persona: &Persona) -> Result<()> {
    let Persona { name, timezone, system, firmware, cpu, memory, disk, screen, .. } = persona;
    let is_name = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    ensure!(is_name(name) && name != STOCK, "its file's name is letters, digits and hyphens, and not {STOCK}");
    check_texts("", &serde_json::to_value(persona)?)?;

    let drawn = |field: &str, pattern: &str, most: usize| {
        let (text, count) = draw(pattern, &mut Rng::with_seed(1)).context(field.to_owned())?;
        ensure!(count >= MIN_DRAWN, "{field} needs at least {MIN_DRAWN} drawn characters, such as {{U{MIN_DRAWN}}}");
        ensure!(text.len() <= most, "{field} is longer than {most} characters once it is drawn");
        Ok(text)
    };
    ensure!(is_name(&drawn("host_name", &persona.host_name, 63)?), "host_name is letters, digits and hyphens");
    for (field, pattern) in [("system", &system.serial), ("board", &persona.board.serial), ("memory", &memory.serial)] {
        drawn(&format!("{field}.serial"), pattern, MAX_TEXT_BYTES)?;
    }
    drawn("disk.serial", &disk.serial, 20)?;
    let uuid = drawn("system.uuid", &system.uuid, 36)?;
    let is_hex = !["{a", "{A", "{U", "{m"].iter().any(|kind| system.uuid.contains(kind))
        && hex::decode(uuid.replace('-', "")).is_ok();
    ensure!(
        is_hex && uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12]),
        "system.uuid is 8-4-4-4-12 hexadecimal digits"
    );
    for (field, text, most) in [
        ("firmware.acpi_maker", &firmware.acpi_maker, 6),
        ("firmware.acpi_table", &firmware.acpi_table, 8),
        ("cpu.name", &cpu.name, 47),
        ("disk.model", &disk.model, 40),
        ("disk.firmware", &disk.firmware, 8),
    ] {
        ensure!(text.len() <= most && !text.contains(','), "{field} is at most {most} characters, with no comma");
    }
    let is_zone = |part: &str| !part.is_empty() && is_name(&part.replace(['_', '+'], ""));
    ensure!(timezone.contains('/') && timezone.split('/').all(is_zone), "timezone is a name such as Europe/Berlin");

    let this_year = 1970 + SystemTime::UNIX_EPOCH.elapsed()?.as_secs() / SECONDS_PER_YEAR;
    let [year, ..] = date(&firmware.date).context("firmware.date is written as 2021-03-30")?;
    ensure!(year >= cpu.year, "firmware.date is before cpu.year, when the CPU came out");
    ensure!(u64::from(year) <= this_year, "firmware.date is in the future");
    ensure!(["Intel", "AMD"].iter().any(|maker| cpu.name.starts_with(maker)), "cpu.name must start with Intel or AMD");
    ensure!(cpu.stepping < 16, "cpu.stepping is from 0 to 15");
    ensure!([4, 8, 16, 32].contains(&memory.gib), "memory.gib is 4, 8, 16 or 32");
    ensure!(
        (MIN_GIGABYTES..=MAX_GIGABYTES).contains(&disk.gigabytes),
        "disk.gigabytes is from {MIN_GIGABYTES} to {MAX_GIGABYTES}"
    );
    ensure!(disk.rpm == 0 || (4200..=15_000).contains(&disk.rpm), "disk.rpm is 0 for an SSD, or from 4200 to 15000");
    ensure!(disk.rpm == 0 || !disk.model.contains("SSD"), "disk.rpm must be 0, since disk.model names an SSD");
    let named_size = disk.model.split(' ').find_map(|word| word.strip_suffix("GB")?.parse::<u32>().ok());
    ensure!(
        named_size.is_none_or(|size| size == disk.gigabytes),
        "disk.gigabytes is not the size that disk.model names"
    );
    let prefix = mac_prefix(persona).context("network.mac_prefix is written as 18:66:da")?;
    let is_virtual = VIRTUAL_CARDS.contains(&persona.network.mac_prefix.to_lowercase().as_str());
    ensure!(prefix[0] & 3 == 0 && !is_virtual, "network.mac_prefix is not one that a maker of real cards has");
    let sizes = SCREENS.map(|(width, height, _)| format!("{width}x{height}")).join(", ");
    ensure!(screen.mode().is_some(), "screen.width and screen.height must be one of {sizes}");
    Ok(())
}

fn check_texts(field: &str, value: &Value) -> Result<()> {
    match value {
        Value::Object(table) => table
            .iter()
            .try_for_each(|(name, value)| check_texts(format!("{field}.{name}").trim_start_matches('.'), value)),
        Value::String(text) if !["description", "name"].contains(&field) => {
            ensure!(!text.trim().is_empty(), "{field} is empty");
            let is_plain = text.len() <= MAX_TEXT_BYTES && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
            ensure!(is_plain, "{field} is at most {MAX_TEXT_BYTES} printable ASCII characters");
            let giveaway = GIVEAWAYS.iter().find(|word| text.to_lowercase().contains(*word));
            giveaway.map_or(Ok(()), |word| anyhow::bail!("{field} gives the sandbox away with {word:?}"))
        }
        _ => Ok(()),
    }
}

/// Parses a date such as `2021-03-30` into year, month and day.
pub fn date(text: &str) -> Option<[u16; 3]> {
    let parts: [u16; 3] = text.split('-').map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    ((1..=12).contains(&parts[1]) && (1..=31).contains(&parts[2])).then_some(parts)
}

pub fn mac_prefix(persona: &Persona) -> Option<[u8; 3]> {
    hex::decode(persona.network.mac_prefix.replace(':', "")).ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::templates::TEMPLATES;

    #[test]
    fn a_missing_or_contradictory_field_is_named() {
        let files: Vec<_> = TEMPLATES.get_dir("personas").unwrap().files().collect();
        assert!(files.len() >= 6);
        for text in files.iter().map(|file| file.contents_utf8().unwrap()) {
            let with = |table: &str, field: &str, value: Option<toml::Value>| {
                let mut persona: toml::Table = text.parse().unwrap();
                let fields = persona[table].as_table_mut().unwrap();
                fields.remove(field);
                fields.extend(value.map(|value| (field.into(), value)));
                format!("{:#}", Persona::parse("p", &persona.to_string()).unwrap_err())
            };
            assert!(with("disk", "firmware", None).contains("missing field `firmware`"));
            for (table, field, value) in [
                ("firmware", "date", "2009-01-01".into()),
                ("firmware", "maker", "SeaBIOS".into()),
                ("system", "serial", "ABC1234".into()),
                ("system", "uuid", "{U8}-{x4}-{x4}-{x4}-{x12}".into()),
                ("board", "serial", "{Q9}".into()),
                ("board", "model", " ".into()),
                ("cpu", "name", "Apple M1".into()),
                ("network", "mac_prefix", "52:54:00".into()),
                ("disk", "gigabytes", 20.into()),
                ("screen", "width", 0.into()),
            ] {
                let said = with(table, field, Some(value));
                assert!(said.contains(&format!("{table}.{field}")), "{said}");
            }
        }
    }

    #[test]
    fn installations_draw_their_own_serials_and_keep_them() {
        let text = TEMPLATES.get_dir("personas").unwrap().files().next().unwrap().contents_utf8().unwrap();
        let serials = |secret: &[u8]| {
            let Persona { system, disk, .. } = Persona::parse("p", text).unwrap().with_serials(secret).unwrap();
            [system.serial, system.uuid, disk.serial]
        };
        assert_eq!(serials(b"one"), serials(b"one"));
        assert!(serials(b"one").iter().zip(serials(b"two")).all(|(one, two)| *one != two));
    }
}
