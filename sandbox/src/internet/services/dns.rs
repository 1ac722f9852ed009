//! The simulated DNS server. Every name resolves, and to the same addresses in every run.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use hickory_proto::op::{Message, MessageType, OpCode};
use hickory_proto::rr::rdata::{A, AAAA, CNAME, MX, NS, PTR, SOA, SRV, TXT};
use hickory_proto::rr::{Name, RData, Record, RecordType};
use ring::digest::{SHA256, digest};
use vivarium_model::policy::{SIMULATED_V4, SIMULATED_V6};

const TTL_SECONDS: u32 = 300;
const MAX_REMEMBERED_NAMES: usize = 100_000;

#[derive(Default)]
pub struct Names(HashMap<IpAddr, String>);

impl Names {
    /// Returns the name that resolved to this address, or else the address as text.
    pub fn host(&self, address: IpAddr) -> String {
        self.0.get(&address).cloned().unwrap_or_else(|| address.to_string())
    }

    /// Returns the reply, or `None` if the bytes are not a DNS query.
    pub fn answer(&mut self, query: &[u8]) -> Option<Vec<u8>> {
        let query = Message::from_vec(query).ok()?;
        let (header, [question]) = (&query.metadata, &query.queries[..]) else { return None };
        if header.message_type != MessageType::Query || header.op_code != OpCode::Query {
            return None;
        }
        let mut reply = Message::response(header.id, OpCode::Query);
        (reply.metadata.recursion_desired, reply.metadata.recursion_available) = (header.recursion_desired, true);
        let data = self.data(&question.name, question.query_type);
        reply.answers.extend(data.map(|data| Record::from_rdata(question.name.clone(), TTL_SECONDS, data)));
        reply.add_query(question.clone());
        reply.to_vec().ok()
    }

    fn data(&mut self, name: &Name, kind: RecordType) -> Option<RData> {
        let text = name.to_lowercase().to_ascii().trim_end_matches('.').to_owned();
        let hash = u64::from_be_bytes(*digest(&SHA256, text.as_bytes()).as_ref().first_chunk()?);
        let under = |label: &str| name.prepend_label(label).unwrap_or_else(|_| name.clone());
        Some(match kind {
            RecordType::A | RecordType::ANY => {
                // There are 512 networks of 253 hosts, so no address ends in 0, 254 or 255.
                let offset = (hash >> 8) % 512 * 256 + (hash >> 24) % 253 + 1;
                RData::A(A(self.remember(Ipv4Addr::from_bits(SIMULATED_V4.to_bits() + offset as u32), text)))
            }
            RecordType::AAAA => {
                RData::AAAA(AAAA(self.remember(Ipv6Addr::from_bits(SIMULATED_V6.to_bits() + u128::from(hash)), text)))
            }
            RecordType::CNAME => RData::CNAME(CNAME(under("www"))),
            RecordType::MX => RData::MX(MX::new(10, under("mail"))),
            RecordType::NS => RData::NS(NS(under("ns1"))),
            RecordType::SOA => {
                RData::SOA(SOA::new(under("ns1"), under("hostmaster"), 1, 7200, 900, 1_209_600, TTL_SECONDS))
            }
            RecordType::SRV => {
                RData::SRV(SRV::new(0, 5, 443, name.trim_to(usize::from(name.num_labels()).saturating_sub(2).max(1))))
            }
            RecordType::TXT => RData::TXT(TXT::try_from("v=spf1 -all".to_owned()).ok()?),
            RecordType::PTR => {
                let known = name.parse_arpa_name().ok().and_then(|network| self.0.get(&network.addr()));
                RData::PTR(
                    PTR(Name::from_ascii(format!("{}.", known.map_or("host.isp.example", String::as_str))).ok()?),
                )
            }
            _ => return None,
        })
    }

    fn remember<T: Copy + Into<IpAddr>>(&mut self, address: T, name: String) -> T {
        if self.0.len() < MAX_REMEMBERED_NAMES {
            self.0.insert(address.into(), name);
        }
        address
    }
}
