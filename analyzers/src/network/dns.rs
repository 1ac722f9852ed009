//! Parses DNS messages into lookups, and records which name each address was resolved from.

use std::collections::HashMap;
use std::net::IpAddr;

use hickory_proto::op::{Message, MessageType, OpCode};
use hickory_proto::rr::{DNSClass, RecordType};
use vivarium_model::report::{Lookup, Origin};
use vivarium_model::text::{from_bytes, shorten};

const MAX_ANSWERS: usize = 16;

#[derive(Default)]
pub struct Lookups {
    pub all: Vec<Lookup>,
    pub names: HashMap<IpAddr, String>,
    places: HashMap<(String, RecordType), usize>,
}

impl Lookups {
    /// Returns whether the bytes are a DNS message.
    pub fn add(&mut self, bytes: &[u8], origin: Origin) -> bool {
        // The question count is checked before parsing, because most datagrams that reach here are not DNS.
        let message = (bytes.get(4..6) == Some(&[0, 1])).then(|| Message::from_vec(bytes).ok()).flatten();
        let Some(message) = message.filter(|message| message.metadata.op_code == OpCode::Query) else { return false };
        let Some(question) = message.queries.first().filter(|question| question.query_class == DNSClass::IN) else {
            return false;
        };
        let name = question.name.iter().map(from_bytes).collect::<Vec<_>>().join(".").to_lowercase();
        let place = *self.places.entry((name.clone(), question.query_type)).or_insert_with(|| {
            self.all.push(Lookup {
                name: name.clone(),
                kind: question.query_type.to_string(),
                answers: Vec::new(),
                count: 0,
                origin,
            });
            self.all.len() - 1
        });
        let lookup = &mut self.all[place];
        lookup.count += u64::from(message.metadata.message_type == MessageType::Query);
        for answer in &message.answers {
            self.names.extend(answer.data.ip_addr().map(|address| (address, name.clone())));
            let text = shorten(&from_bytes(answer.data.to_string().as_bytes()), 300);
            if lookup.answers.len() < MAX_ANSWERS && !lookup.answers.contains(&text) {
                lookup.answers.push(text);
            }
        }
        true
    }

    /// Adds the length-prefixed messages of a TCP stream. Returns whether any was DNS.
    pub fn add_stream(&mut self, mut bytes: &[u8], origin: Origin) -> bool {
        let mut is_dns = false;
        while let Some((length, rest)) = bytes.split_first_chunk()
            && let Some((message, later)) = rest.split_at_checked(u16::from_be_bytes(*length).into())
            && self.add(message, origin)
        {
            (is_dns, bytes) = (true, later);
        }
        is_dns
    }
}
