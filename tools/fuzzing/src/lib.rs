//! Mutates good input for the tests of the decoders that hostile bytes reach. `scripts/fuzz` gives them longer.
//! Unlike libFuzzer, it runs inside `cargo test` with no second build, and can reach private decoders.

use std::env;
use std::time::{Duration, Instant};

const ROUNDS: usize = 3000;
/// Numbers at which lengths, offsets and indexes go wrong.
const BOUNDARY_VALUES: [&str; 12] = [
    "0",
    "-1",
    "1",
    "255",
    "65536",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "ffffffffffffffff",
    "1e308",
    "null",
    "\r\n",
];

/// Fails with the input for which `holds` is false or panics.
pub fn fuzz(seeds: &[&[u8]], holds: impl Fn(&[u8]) -> bool) {
    let seconds = env::var("VIVARIUM_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().expect("a number of seconds"));
    let mut random = seconds.map_or(fastrand::Rng::with_seed(1), |_| fastrand::Rng::new());
    let (until, mut count) = (Instant::now() + Duration::from_secs(seconds.unwrap_or(0)), 0);
    while count < ROUNDS || Instant::now() < until {
        let mut bytes = seeds[count % seeds.len()].to_vec();
        (0..random.usize(1..=3)).for_each(|_| mutate(&mut bytes, &mut random));
        let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| holds(&bytes)));
        assert!(held.unwrap_or(false), "it fails for {}", bytes.escape_ascii());
        count += 1;
    }
    eprintln!("{count} inputs");
}

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..8));
    let number = (start..bytes.len()).find(|at| bytes[*at].is_ascii_digit());
    let boundary = BOUNDARY_VALUES[random.usize(..BOUNDARY_VALUES.len())].bytes();
    match (random.u8(..6), number) {
        (0, _) => drop(bytes.drain(start..end)),
        (1, _) => bytes[start..end].iter_mut().take(2).for_each(|byte| *byte = random.u8(..)),
        (2, _) => drop(bytes.splice(start..start, bytes[start..end].repeat(random.usize(1..200)))),
        (3..=5, Some(at)) => {
            let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(at..at + digits, boundary);
        }
        _ => drop(bytes.splice(start..end, boundary)),
    }
}
