//! Reads the times in a search.

use std::ops::Range;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

/// Returns the day that a date names, in UTC.
pub fn day(text: &str) -> Option<Range<DateTime<Utc>>> {
    // Without this, `01/02/03` would be read as a day in the year 1.
    text.get(..4).filter(|year| year.bytes().all(|byte| byte.is_ascii_digit()))?;
    let start = NaiveDate::parse_from_str(&text.replace('/', "-"), "%F").ok()?.and_time(NaiveTime::MIN).and_utc();
    Some(start..start + TimeDelta::days(1))
}

/// Reads the start of a day, a time, or an age such as `24h`.
pub fn moment(text: &str, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    let age = || {
        let (number, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let minutes = [("m", 1), ("h", 60), ("d", 24 * 60), ("w", 7 * 24 * 60)].into_iter().find(|it| it.0 == unit)?.1;
        Some(now - TimeDelta::minutes(i64::from(number.parse::<u16>().ok()?) * minutes))
    };
    let upper = text.to_uppercase();
    let plain = ["%FT%R", "%FT%T"].into_iter().find_map(|form| {
        NaiveDateTime::parse_from_str(upper.trim_end_matches('Z'), form)
            .ok()
            .filter(|_| day(text.get(..10).unwrap_or_default()).is_some())
    });
    let zoned = || Some(DateTime::parse_from_rfc3339(&upper).ok()?.to_utc());
    day(text).map(|day| day.start).or(plain.map(|time| time.and_utc())).or_else(zoned).or_else(age)
}
