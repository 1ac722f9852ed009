//! Reads PKCS #7 signed data (RFC 2315), and verifies that its signer signed its content.

use anyhow::{Context, Result, ensure};
use x509_parser::asn1_rs::{Any, FromBer, FromDer, Oid};
use x509_parser::certificate::X509Certificate;
use x509_parser::extensions::ParsedExtension;

use super::algorithms::{Hash, Outcome};

const OCTET_STRING: u8 = 4;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
/// The optional fields `[0]` and `[1]`.
const FIRST_OPTION: u8 = 0xa0;
const SECOND_OPTION: u8 = 0xa1;
const MESSAGE_DIGEST: &str = "1.2.840.113549.1.9.4";
/// A real chain has three to five. The search for one tries every pair.
const MAX_CERTIFICATES: usize = 64;
const DAMAGED: &str = "its structure is damaged";

/// An ASN.1 value.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub raw: &'a [u8],
    /// The value without its tag and length.
    pub data: &'a [u8],
}

impl<'a> Node<'a> {
    pub fn first(bytes: &'a [u8]) -> Result<Self> {
        let (rest, value) = Any::from_ber(bytes).ok().context(DAMAGED)?;
        Ok(Self { raw: &bytes[..bytes.len() - rest.len()], data: value.data })
    }

    fn tag(self) -> u8 {
        self.raw[0]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = self.data;
        std::iter::from_fn(move || Self::first(rest).ok().inspect(|node| rest = &rest[node.raw.len()..]))
    }

    pub fn child(self, index: usize) -> Result<Self> {
        self.children().nth(index).context(DAMAGED)
    }

    pub fn oid(self) -> String {
        // No identifier that matters is longer, and a long one is slow to spell out.
        if self.data.len() > 32 { String::new() } else { Oid::new(self.data.into()).to_id_string() }
    }
}

pub struct Certificate<'a> {
    pub der: &'a [u8],
    pub fields: X509Certificate<'a>,
}

impl<'a> Certificate<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (rest, fields) = X509Certificate::from_der(bytes).ok()?;
        Some(Self { der: &bytes[..bytes.len() - rest.len()], fields })
    }
}

pub struct SignedData<'a> {
    pub content_type: String,
    pub content: Node<'a>,
    pub certificates: Vec<Certificate<'a>>,
    /// Authenticode allows only one.
    pub signer: Signer<'a>,
}

impl<'a> SignedData<'a> {
    pub fn parse(wrapper: Node<'a>) -> Result<Self> {
        let signed = wrapper.child(1)?.child(0)?;
        let (content, signers) = (signed.child(2)?, signed.children().last().context(DAMAGED)?);
        let certificates = signed.children().find(|node| node.tag() == FIRST_OPTION).into_iter();
        let certificates: Vec<_> = certificates.flat_map(Node::children).take(MAX_CERTIFICATES + 1).collect();
        ensure!(certificates.len() <= MAX_CERTIFICATES, "it has over {MAX_CERTIFICATES} certificates");
        Ok(Self {
            content_type: content.child(0)?.oid(),
            content: content.child(1)?.child(0)?,
            certificates: certificates.into_iter().filter_map(|node| Certificate::parse(node.raw)).collect(),
            signer: Signer(signers.child(0)?),
        })
    }

    /// Returns the content, which CMS wraps in a string and PKCS #7 does not.
    pub fn structure(&self) -> Result<Node<'a>> {
        if self.content.tag() == OCTET_STRING { Node::first(self.content.data) } else { Ok(self.content) }
    }
}

/// A `SignerInfo`: version, signer, hash, signed attributes, scheme, signature and unsigned attributes.
#[derive(Clone, Copy)]
pub struct Signer<'a>(pub Node<'a>);

impl<'a> Signer<'a> {
    pub fn certificate<'b>(self, all: &'b [Certificate<'a>]) -> Option<&'b Certificate<'a>> {
        let wanted = self.0.child(1).ok()?;
        if wanted.tag() == SEQUENCE {
            let (issuer, serial) = (wanted.child(0).ok()?.raw, wanted.child(1).ok()?.data);
            return all.iter().find(|it| it.fields.issuer().as_raw() == issuer && it.fields.raw_serial() == serial);
        }
        all.iter().find(|certificate| {
            certificate.fields.extensions().iter().any(|extension| {
                matches!(extension.parsed_extension(), ParsedExtension::SubjectKeyIdentifier(key) if key.0 == wanted.data)
            })
        })
    }

    fn field(self, tag: u8) -> Option<Node<'a>> {
        self.0.children().skip(3).find(|node| node.tag() == tag)
    }

    fn attributes(self, tag: u8, wanted: &str) -> Vec<Node<'a>> {
        let all = self.field(tag).into_iter().flat_map(Node::children);
        let named = all.filter(|attribute| attribute.child(0).is_ok_and(|name| name.oid() == wanted));
        named.filter_map(|attribute| attribute.child(1).ok()).flat_map(Node::children).collect()
    }

    pub fn signed(self, attribute: &str) -> Option<Node<'a>> {
        self.attributes(FIRST_OPTION, attribute).first().copied()
    }

    pub fn unsigned(self, attribute: &str) -> Vec<Node<'a>> {
        self.attributes(SECOND_OPTION, attribute)
    }

    pub fn signature(self) -> &'a [u8] {
        self.field(OCTET_STRING).map_or(&[], |node| node.data)
    }

    pub fn verify(self, certificate: &Certificate, content: &[u8]) -> Outcome {
        let identifier = |node: Option<Node>| node.and_then(|it| it.child(0).ok()).map(Node::oid).unwrap_or_default();
        let Some(hash) = Hash::named(&identifier(self.0.child(2).ok())) else { return Outcome::Unknown };
        // With attributes, it is they that are signed, as a set, and one of them is the content's hash.
        let message = match self.field(FIRST_OPTION) {
            None => content.into(),
            Some(attributes) if self.signed(MESSAGE_DIGEST).is_some_and(|it| it.data == hash.of([content])) => {
                [&[SET], &attributes.raw[1..]].concat()
            }
            Some(_) => return Outcome::Wrong,
        };
        hash.verify(&identifier(self.field(SEQUENCE)), certificate.fields.public_key(), &message, self.signature())
    }
}
