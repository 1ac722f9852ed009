//! Verifies a signature's time stamp, which keeps the signature good after its certificate has expired.

use chrono::{DateTime, NaiveDateTime, Utc};
use x509_parser::asn1_rs::FromDer;
use x509_parser::time::ASN1Time;

use super::algorithms::{Hash, Outcome};
use super::chain::{self, Purpose};
use super::pkcs7::{Certificate, Node, SignedData, Signer};

/// The attribute that holds an RFC 3161 token, and the type of that token's content.
const TOKEN: &str = "1.3.6.1.4.1.311.3.3.1";
const TOKEN_CONTENT: &str = "1.2.840.113549.1.9.16.1.4";
const COUNTERSIGNATURE: &str = "1.2.840.113549.1.9.6";
const SIGNING_TIME: &str = "1.2.840.113549.1.9.5";

/// Returns the time of signing, if an authority under one of the roots vouches for it.
pub fn trusted_time(signed: &SignedData, roots: &[Certificate]) -> Option<DateTime<Utc>> {
    let signature = signed.signer.signature();
    let by_token = || {
        let token = SignedData::parse(*signed.signer.unsigned(TOKEN).first()?).ok()?;
        let fields = token.structure().ok().filter(|_| token.content_type == TOKEN_CONTENT)?;
        let imprint = fields.child(2).ok()?;
        let hash = Hash::named(&imprint.child(0).and_then(|it| it.child(0)).ok()?.oid())?;
        let digits = str::from_utf8(fields.child(4).ok()?.data.get(..14)?).ok()?;
        let time = NaiveDateTime::parse_from_str(digits, "%Y%m%d%H%M%S").ok()?.and_utc();
        let is_for_signature = imprint.child(1).ok()?.data == hash.of([signature]);
        (is_for_signature && vouches(token.signer, token.content.data, &token.certificates, roots, time))
            .then_some(time)
    };
    let by_countersignature = || {
        let signer = Signer(*signed.signer.unsigned(COUNTERSIGNATURE).first()?);
        let Node { raw, .. } = signer.signed(SIGNING_TIME)?;
        let time = DateTime::from_timestamp(ASN1Time::from_der(raw).ok()?.1.timestamp(), 0)?;
        vouches(signer, signature, &signed.certificates, roots, time).then_some(time)
    };
    by_token().or_else(by_countersignature)
}

fn vouches<'a>(
    signer: Signer<'a>,
    content: &[u8],
    others: &[Certificate<'a>],
    roots: &[Certificate],
    time: DateTime<Utc>,
) -> bool {
    signer.certificate(others).is_some_and(|own| {
        own.fields.extended_key_usage().is_ok_and(|usage| usage.is_some_and(|usage| usage.value.time_stamping))
            && signer.verify(own, content) == Outcome::Right
            && chain::root_of(own, others, roots, Purpose::TimeStamping, time.timestamp()).is_ok()
    })
}
