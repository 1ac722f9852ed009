//! The certificate authority that guests trust. It issues the simulated internet's TLS certificates on demand.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{ErrorKind, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, mem};

use anyhow::{Context, Result};
use rcgen::{BasicConstraints, CertificateParams, DistinguishedName, DnType, IsCa, Issuer, KeyPair, KeyUsagePurpose};
use rustls::pki_types::PrivateKeyDer;
use rustls::{KeyLog, ServerConfig};
use serde::{Deserialize, Serialize};

use crate::home::Home;

const DAY: Duration = Duration::from_secs(86_400);
const MAX_CACHED_CERTIFICATES: usize = 1000;

/// The CA's certificate and key, in PEM. Only guests trust the certificate, so the key is useless outside a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Authority {
    pub certificate: String,
    key: String,
}

impl Authority {
    /// Loads the home's authority, and generates it on first use.
    pub fn of(home: &Home) -> Result<Self> {
        let folder = home.folder("authority")?;
        let path = folder.join("authority.json");
        let load = || -> Result<Self> {
            if !path.exists() {
                let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                file.write_all(&serde_json::to_vec(&Self::generate()?)?)?;
                file.as_file().sync_all()?;
                // If two processes race here, both use the authority that was written first.
                if let Err(refused) = file.persist_noclobber(&path)
                    && refused.error.kind() != ErrorKind::AlreadyExists
                {
                    return Err(refused.error.into());
                }
            }
            Ok(serde_json::from_slice(&fs::read(&path)?)?)
        };
        load().with_context(|| format!("cannot use the certificate authority in {}", path.display()))
    }

    /// Returns a secret for seeding random values that must differ between installations.
    pub fn secret(&self) -> &[u8] {
        self.key.as_bytes()
    }

    pub(super) fn generate() -> Result<Self> {
        let key = KeyPair::generate()?;
        Ok(Self { certificate: authority_parameters().self_signed(&key)?.pem(), key: key.serialize_pem() })
    }
}

fn authority_parameters() -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name = named("Corporate Root CA");
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    (parameters.not_before, parameters.not_after) =
        (rcgen::date_time_ymd(2020, 3, 1), rcgen::date_time_ymd(2060, 3, 1));
    parameters
}

fn named(common_name: &str) -> DistinguishedName {
    let mut name = DistinguishedName::new();
    name.push(DnType::CommonName, common_name);
    name
}

pub struct Certificates {
    issuer: Issuer<'static, KeyPair>,
    key: KeyPair,
    by_name: HashMap<String, (Arc<ServerConfig>, SystemTime)>,
    key_log: Arc<Secrets>,
}

impl Certificates {
    pub fn new(authority: &Authority) -> Result<Self> {
        let issuer = Issuer::new(authority_parameters(), KeyPair::from_pem(&authority.key)?);
        Ok(Self { issuer, key: KeyPair::generate()?, by_name: HashMap::new(), key_log: Arc::default() })
    }

    /// Returns a TLS server configuration whose certificate is valid for `host`, a name or an address.
    pub fn server_for(&mut self, host: &str, now: SystemTime) -> Result<Arc<ServerConfig>> {
        if let Some((known, _)) = self.by_name.get(host).filter(|(_, issued)| now < *issued + 300 * DAY) {
            return Ok(Arc::clone(known));
        }
        let mut parameters = CertificateParams::new([host.to_owned()])?;
        parameters.distinguished_name = named(host);
        parameters.use_authority_key_identifier_extension = true;
        (parameters.not_before, parameters.not_after) = ((now - 30 * DAY).into(), (now + 335 * DAY).into());
        let certificate = parameters.signed_by(&self.key, &self.issuer)?;
        let key = PrivateKeyDer::Pkcs8(self.key.serialize_der().into());
        #[expect(
            deprecated,
            reason = "it lacks post-quantum key exchange, and these keys are written into the capture anyway"
        )]
        let mut provider = rustls::crypto::ring::default_provider();
        // Clients send a share for X25519, and would be asked for a second hello if another group came first.
        provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
        let mut server = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.into()], key)?;
        server.key_log = self.key_log.clone();
        if self.by_name.len() >= MAX_CACHED_CERTIFICATES {
            self.by_name.clear();
        }
        Ok(Arc::clone(&self.by_name.entry(host.into()).insert_entry((server.into(), now)).get().0))
    }

    /// Returns the lines that were added to the key log since the last call.
    pub fn take_key_log(&self) -> String {
        mem::take(&mut self.key_log.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Debug, Default)]
struct Secrets(Mutex<String>);

impl KeyLog for Secrets {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = writeln!(lines, "{label} {} {}", hex::encode(client_random), hex::encode(secret));
    }
}
