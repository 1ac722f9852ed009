//! Follows a signer's certificate to one of the operator's roots.

use std::collections::{HashSet, VecDeque};

use x509_parser::pem::Pem;

use super::algorithms::{Hash, Outcome};
use super::pkcs7::Certificate;

#[derive(Clone, Copy)]
pub enum Purpose {
    CodeSigning,
    TimeStamping,
}

/// Returns the DER of each certificate in the files.
pub fn certificates_in(files: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let in_file = |file: &Vec<u8>| match Certificate::parse(file) {
        Some(_) => vec![file.clone()],
        None => Pem::iter_from_buffer(file).map_while(Result::ok).map(|block| block.contents).collect(),
    };
    files.iter().flat_map(in_file).collect()
}

/// Returns the root, or why there is none. `others` came with the signature, and `time` is in seconds since 1970.
pub fn root_of<'a, 'b>(
    signer: &Certificate,
    others: &[Certificate],
    roots: &'b [Certificate<'a>],
    purpose: Purpose,
    time: i64,
) -> Result<&'b Certificate<'a>, &'static str> {
    let is_current = |certificate: &Certificate| {
        let validity = certificate.fields.validity();
        (validity.not_before.timestamp()..=validity.not_after.timestamp()).contains(&time)
    };
    if roots.is_empty() {
        return Err("no trusted root is installed");
    }
    search(signer, others, roots, &|_| true).ok_or("the chain reaches no trusted root")?;
    search(signer, others, roots, &|it| serves(it, purpose)).ok_or("a certificate is not meant for signing code")?;
    search(signer, others, roots, &|it| serves(it, purpose) && is_current(it))
        .ok_or("a certificate has expired or is not yet valid, and no trusted time stamp makes up for that")
}

/// Searches breadth first, among the certificates that `is_fit`. A signer that is itself a root needs no chain.
fn search<'a, 'b>(
    signer: &Certificate,
    others: &[Certificate],
    roots: &'b [Certificate<'a>],
    is_fit: &dyn Fn(&Certificate) -> bool,
) -> Option<&'b Certificate<'a>> {
    is_fit(signer).then_some(())?;
    if let Some(root) = roots.iter().find(|root| root.der == signer.der) {
        return Some(root);
    }
    let (mut waiting, mut seen) = (VecDeque::from([(signer, 0)]), HashSet::new());
    while let Some((current, depth)) = waiting.pop_front() {
        let is_parent = |parent: &Certificate| is_fit(parent) && has_issued(parent, current);
        // The oldest roots have no extensions with which to say that they are authorities.
        let is_root = |root: &&Certificate| root.fields.extensions().is_empty() || is_authority(root, depth);
        if let Some(root) = roots.iter().filter(is_root).find(|root| is_parent(root)) {
            return Some(root);
        }
        for (index, other) in others.iter().enumerate() {
            if !seen.contains(&index) && is_authority(other, depth) && is_parent(other) {
                seen.insert(index);
                waiting.push_back((other, depth + 1));
            }
        }
    }
    None
}

/// `below` is the number of authorities between this one and the signer.
fn is_authority(certificate: &Certificate, below: u32) -> bool {
    let constraints = certificate.fields.basic_constraints().ok().flatten().map(|it| it.value);
    constraints.is_some_and(|it| it.ca && it.path_len_constraint.is_none_or(|most| below <= most))
        && certificate.fields.key_usage().is_ok_and(|usage| usage.is_none_or(|usage| usage.value.key_cert_sign()))
}

fn has_issued(parent: &Certificate, child: &Certificate) -> bool {
    let (parent, child) = (&parent.fields, &child.fields);
    parent.subject().as_raw() == child.issuer().as_raw() && {
        let (scheme, signed) = (child.signature_algorithm.algorithm.to_id_string(), child.tbs_certificate.as_ref());
        let verify = |hash: &Hash| hash.verify(&scheme, parent.public_key(), signed, &child.signature_value.data);
        Hash::named(&scheme).map(verify) == Some(Outcome::Right)
    }
}

/// A certificate that names no purpose serves for code. A time stamp's signer must name its own, which `stamp` checks.
fn serves(certificate: &Certificate, purpose: Purpose) -> bool {
    certificate.fields.extended_key_usage().is_ok_and(|usage| {
        usage.is_none_or(|usage| match purpose {
            Purpose::CodeSigning => usage.value.any || usage.value.code_signing,
            Purpose::TimeStamping => usage.value.any || usage.value.time_stamping,
        })
    })
}
