//! Maps the identifiers of hashes and signature schemes to `ring`'s implementations.

use ring::digest::{self, Algorithm, Context};
use ring::signature::{self, UnparsedPublicKey, VerificationAlgorithm};
use x509_parser::public_key::PublicKey;
use x509_parser::x509::SubjectPublicKeyInfo;

const RSA_PSS: &str = "1.2.840.113549.1.1.10";

pub struct Hash {
    pub name: &'static str,
    /// The identifiers of the hash, and of the signature schemes that use it.
    identifiers: &'static [&'static str],
    algorithm: &'static Algorithm,
}

static HASHES: [Hash; 4] = [
    Hash {
        name: "sha1",
        identifiers: &["1.3.14.3.2.26", "1.2.840.113549.1.1.5", "1.3.14.3.2.29"],
        algorithm: &digest::SHA1_FOR_LEGACY_USE_ONLY,
    },
    Hash {
        name: "sha256",
        identifiers: &["2.16.840.1.101.3.4.2.1", "1.2.840.113549.1.1.11", "1.2.840.10045.4.3.2"],
        algorithm: &digest::SHA256,
    },
    Hash {
        name: "sha384",
        identifiers: &["2.16.840.1.101.3.4.2.2", "1.2.840.113549.1.1.12", "1.2.840.10045.4.3.3"],
        algorithm: &digest::SHA384,
    },
    Hash {
        name: "sha512",
        identifiers: &["2.16.840.1.101.3.4.2.3", "1.2.840.113549.1.1.13"],
        algorithm: &digest::SHA512,
    },
];

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Right,
    Wrong,
    /// The scheme, or the key's size, is not supported.
    Unknown,
}

impl Hash {
    pub fn named(identifier: &str) -> Option<&'static Self> {
        HASHES.iter().find(|hash| hash.identifiers.contains(&identifier))
    }

    pub fn of(&self, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
        let mut context = Context::new(self.algorithm);
        parts.into_iter().for_each(|part| context.update(part.as_ref()));
        context.finish().as_ref().into()
    }

    /// `scheme` is the identifier that stands beside the signature.
    pub fn verify(&self, scheme: &str, key: &SubjectPublicKeyInfo, message: &[u8], signature: &[u8]) -> Outcome {
        let Some(algorithm) = self.with_key(key).filter(|_| scheme != RSA_PSS) else { return Outcome::Unknown };
        let key = UnparsedPublicKey::new(algorithm, &key.subject_public_key.data);
        if key.verify(message, signature).is_ok() { Outcome::Right } else { Outcome::Wrong }
    }

    fn with_key(&self, key: &SubjectPublicKeyInfo) -> Option<&'static dyn VerificationAlgorithm> {
        let curve = key.algorithm.parameters.as_ref().and_then(|curve| curve.as_oid().ok()).map(|it| it.to_id_string());
        let rsa_bytes = match key.parsed().ok()? {
            PublicKey::RSA(key) => key.modulus.iter().skip_while(|byte| **byte == 0).count(),
            _ => 0,
        };
        Some(match (self.name, 8 * rsa_bytes, curve.as_deref()) {
            ("sha1", 1024..=8192, _) => &signature::RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY,
            ("sha256", 1024..=8192, _) => &signature::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
            ("sha384", 2048..=8192, _) => &signature::RSA_PKCS1_2048_8192_SHA384,
            ("sha512", 1024..=8192, _) => &signature::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
            ("sha256", _, Some("1.2.840.10045.3.1.7")) => &signature::ECDSA_P256_SHA256_ASN1,
            ("sha384", _, Some("1.2.840.10045.3.1.7")) => &signature::ECDSA_P256_SHA384_ASN1,
            ("sha256", _, Some("1.3.132.0.34")) => &signature::ECDSA_P384_SHA256_ASN1,
            ("sha384", _, Some("1.3.132.0.34")) => &signature::ECDSA_P384_SHA384_ASN1,
            _ => return None,
        })
    }
}
