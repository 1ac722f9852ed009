//! Verifies Authenticode signatures: whether the file's hash matches, who signed, and whether the chain reaches a root
//! that the operator trusts. Nothing is fetched, so revocation is not checked.

mod algorithms;
mod chain;
mod pkcs7;
mod signed_file;
mod stamp;

use anyhow::{Context, Result, ensure};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use vivarium_model::report::{FeatureKind, Signature, SignatureStatus};

use self::algorithms::{Hash, Outcome};
use self::chain::Purpose;
use self::pkcs7::{Certificate, Node, SignedData};
use self::signed_file::SignedFile;
use crate::case::{Case, clean};
use crate::filetype::layout::is_slack;

const INDIRECT_DATA: &str = "1.3.6.1.4.1.311.2.1.4";
const NESTED_SIGNATURE: &str = "1.3.6.1.4.1.311.2.4.1";
const MAX_SIGNATURES: usize = 8;
const MAX_NAME_CHARACTERS: usize = 500;

pub fn check(case: &mut Case) -> Result<()> {
    let Some(file) = SignedFile::of(&case.file_type.kind, case.subject.bytes) else { return Ok(()) };
    let root_files = chain::certificates_in(&case.trusted_roots());
    let roots: Vec<_> = root_files.iter().filter_map(|der| Certificate::parse(der)).collect();
    let outer = Node::first(&file.signature);
    // Nothing covers the bytes behind a signature, so they can be added to a signed program without breaking it.
    let behind = &file.signature[outer.as_ref().map_or(0, |outer| outer.raw.len())..];
    let mut waiting = vec![outer];
    while let Some(node) = waiting.pop() {
        if case.details.signatures.len() == MAX_SIGNATURES {
            case.over_limit(format!("only {MAX_SIGNATURES} of its signatures were verified"));
            break;
        }
        let mut signature = Signature::default();
        let judged = node.and_then(SignedData::parse).and_then(|signed| {
            waiting.extend(signed.signer.unsigned(NESTED_SIGNATURE).into_iter().map(Ok));
            judge(&signed, &file, &roots, &mut signature)
        });
        let (status, detail) =
            judged.unwrap_or_else(|error| (SignatureStatus::Broken, format!("it cannot be read: {error}")));
        if status == SignatureStatus::Broken {
            let signer = signature.signer.iter().map(|name| format!("; it is in the name of {name}"));
            case.feature(FeatureKind::BrokenSignature, detail.clone() + &signer.collect::<String>());
        }
        case.details.signatures.push(Signature { status, detail: clean(&detail, MAX_NAME_CHARACTERS), ..signature });
    }
    if is_slack(behind) { Ok(()) } else { case.excerpt("data in the signature", behind) }
}

/// Fills in the facts, and returns the status with its reason.
fn judge(
    signed: &SignedData,
    file: &SignedFile,
    roots: &[Certificate],
    facts: &mut Signature,
) -> Result<(SignatureStatus, String)> {
    use SignatureStatus::{Broken, Trusted, Unchecked, Untrusted};
    let name = |name: &dyn ToString| Some(clean(&name.to_string(), MAX_NAME_CHARACTERS));
    let signer = signed.signer.certificate(&signed.certificates).context("the signer's certificate is missing")?;
    (facts.signer, facts.issuer) = (name(signer.fields.subject()), name(signer.fields.issuer()));
    facts.serial = name(&hex::encode(signer.fields.raw_serial()));
    facts.thumbprint = Some(hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, signer.der)));

    ensure!(signed.content_type == INDIRECT_DATA, "it is not an Authenticode signature");
    let claim = signed.structure()?.child(1)?;
    let Some(hash) = Hash::named(&claim.child(0)?.child(0)?.oid()) else {
        return Ok((Unchecked, "it uses a hash that cannot be checked here, such as MD5".into()));
    };
    let matches = file.has_hash(hash, claim.child(1)?.data);
    (facts.algorithm, facts.hash_matches) = (Some(hash.name.into()), Some(matches));
    match signed.signer.verify(signer, signed.content.data) {
        _ if !matches => return Ok((Broken, "the file does not have the hash that was signed".into())),
        Outcome::Wrong => return Ok((Broken, "the signer's key did not make this signature".into())),
        Outcome::Unknown => return Ok((Unchecked, "it uses a kind of key that cannot be checked here".into())),
        Outcome::Right => {}
    }
    let stamped = stamp::trusted_time(signed, roots);
    facts.stamped = stamped.map(|time| time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true));
    let time = stamped.unwrap_or_else(chrono::Utc::now).timestamp();
    Ok(match chain::root_of(signer, &signed.certificates, roots, Purpose::CodeSigning, time) {
        Ok(root) => {
            facts.root = name(root.fields.subject());
            (Trusted, "the hash matches, and the chain reaches a trusted root".into())
        }
        Err(reason) => (Untrusted, format!("the hash matches, but {reason}")),
    })
}
