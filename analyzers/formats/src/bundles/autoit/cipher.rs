//! AutoIt's obfuscation: each field is XORed with a constant, or with a random generator's output from a fixed seed.

pub struct Keys {
    /// Whether this is EA06, in use since AutoIt 3.2.6, and not EA05.
    pub is_new: bool,
    pub tag: u32,
    /// For a string, the mask of its length and what is added to that to seed the generator.
    pub label: (u32, u32),
    pub path: (u32, u32),
    pub size: u32,
    pub checksum: u32,
    pub content: u32,
}

impl Keys {
    pub fn of(version: u8, password: &[u8]) -> Option<Self> {
        match version {
            b'5' => Some(Self {
                is_new: false,
                tag: 0x16fa,
                label: (0x29bc, 0xa25e),
                path: (0x29ac, 0xf25e),
                size: 0x45aa,
                checksum: 0xc3d2,
                content: 0x22af + password.iter().copied().map(u32::from).sum::<u32>(),
            }),
            b'6' => Some(Self {
                is_new: true,
                tag: 0x18ee,
                label: (0xadbc, 0xb33f),
                path: (0xf820, 0xf479),
                size: 0x87bc,
                checksum: 0xa685,
                content: 0x2477,
            }),
            _ => None,
        }
    }

    pub fn decrypt(&self, bytes: &[u8], seed: u32) -> Vec<u8> {
        let xor = |(byte, key): (&u8, u32)| byte ^ key as u8;
        match self.is_new {
            true => bytes.iter().zip(ranrot(seed).skip(10).step_by(2).map(|word| word >> 24)).map(xor).collect(),
            false => bytes.iter().zip(mersenne_twister(seed).map(|word| word >> 1)).map(xor).collect(),
        }
    }
}

/// A lagged Fibonacci generator with rotation.
fn ranrot(mut seed: u32) -> impl Iterator<Item = u32> {
    let mut state: [u32; 17] = std::array::from_fn(|_| {
        seed = 1_u32.wrapping_sub(seed.wrapping_mul(0x53a9_b4fb));
        seed
    });
    std::iter::successors(Some(0), |at| Some((at + 16) % 17)).map(move |at: usize| {
        state[at] = state[at].rotate_left(9).wrapping_add(state[(at + 10) % 17].rotate_left(13));
        state[at]
    })
}

/// MT19937.
fn mersenne_twister(seed: u32) -> impl Iterator<Item = u32> {
    const WORDS: usize = 624;
    let mut state = [seed; WORDS];
    for at in 1..WORDS {
        state[at] = (state[at - 1] ^ state[at - 1] >> 30).wrapping_mul(1_812_433_253).wrapping_add(at as u32);
    }
    (0..WORDS).cycle().map(move |at| {
        let joined = state[at] & 0x8000_0000 | state[(at + 1) % WORDS] & 0x7fff_ffff;
        state[at] = state[(at + 397) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        let mut word = state[at] ^ state[at] >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_twister_gives_its_standard_ten_thousandth_number() {
        assert_eq!(super::mersenne_twister(5489).nth(9999), Some(4_123_659_995));
    }
}
