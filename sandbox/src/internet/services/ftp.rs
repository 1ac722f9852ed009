//! The simulated FTP server, in passive mode only. Every login works, every file exists and every upload is accepted.

use std::net::{IpAddr, SocketAddr};

use super::{Content, Exchange, Next, Service};

const FIRST_DATA_PORT: u16 = 50_000;
const MAX_TRANSFERS: u16 = 10_000;
/// This is limited because answers repeat the current folder, and each `CWD` can lengthen it.
const MAX_FOLDER_CHARACTERS: usize = 4096;
const LISTING: &[u8] = b"-rw-r--r-- 1 ftp ftp 64 Jan 01 12:00 readme.txt\r\n";

/// The state that a control connection shares with its data connection.
#[derive(Default)]
pub struct Transfer {
    download: Option<Content>,
    pub is_done: bool,
}

#[derive(Default)]
pub struct Ftp {
    folder: String,
    data: Option<SocketAddr>,
    is_transferring: bool,
}

impl Service for Ftp {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        if let Some(data) = self.data.filter(|_| self.is_transferring) {
            if exchange.world.transfers.get(&data).is_some_and(|transfer| !transfer.is_done) {
                return Next::Continue;
            }
            (self.data, self.is_transferring) = (None, false);
            exchange.reply("226 Transfer complete");
        }
        while !self.is_transferring
            && let Some((verb, argument)) = exchange.command()
        {
            let reply = match verb.as_str() {
                "USER" => "331 Please specify the password".into(),
                "PASS" => "230 Login successful".into(),
                "SYST" => "215 UNIX Type: L8".into(),
                "FEAT" => "211-Features:\r\n EPSV\r\n PASV\r\n SIZE\r\n211 End".into(),
                "PWD" | "XPWD" | "MKD" => format!("257 \"{}/\"", self.folder),
                "CWD" => {
                    self.folder =
                        self.path(&argument).trim_end_matches('/').chars().take(MAX_FOLDER_CHARACTERS).collect();
                    "250 Directory changed".into()
                }
                "DELE" | "RMD" | "RNTO" => "250 Done".into(),
                "RNFR" | "REST" => "350 Go on".into(),
                "SIZE" => format!("213 {}", self.download(&argument, exchange).size()),
                "PASV" | "EPSV" => self.listen(&verb, exchange),
                "RETR" | "LIST" | "NLST" | "STOR" | "APPE" | "STOU" => self.transfer(&verb, &argument, exchange),
                "AUTH" | "PORT" | "EPRT" | "MDTM" | "MLSD" => "502 Command not implemented".into(),
                "QUIT" => {
                    exchange.reply("221 Goodbye");
                    return Next::Close;
                }
                _ => "200 Ok".into(),
            };
            exchange.reply(&reply);
        }
        Next::Continue
    }
}

impl Ftp {
    fn path(&self, name: &str) -> String {
        if name.starts_with('/') { name.into() } else { format!("{}/{name}", self.folder) }
    }

    fn download(&self, name: &str, exchange: &mut Exchange) -> Content {
        let place = exchange.place;
        exchange.world.downloads.get(&format!("ftp://{}:{}{}", place.host, place.address.port(), self.path(name)), "").0
    }

    fn listen(&mut self, verb: &str, exchange: &mut Exchange) -> String {
        let count = exchange.world.transfers.len() as u16;
        if count >= MAX_TRANSFERS {
            exchange
                .world
                .limits_met
                .insert(format!("later FTP transfers were refused at the limit of {MAX_TRANSFERS}"));
            return "425 Cannot open a data connection".into();
        }
        let (address, port) = (exchange.place.address.ip(), FIRST_DATA_PORT + count);
        let reply = match (verb, address) {
            ("PASV", IpAddr::V4(address)) => {
                format!(
                    "227 Entering Passive Mode ({},{},{})",
                    address.to_string().replace('.', ","),
                    port >> 8,
                    port & 0xff
                )
            }
            _ => format!("229 Entering Extended Passive Mode (|||{port}|)"),
        };
        exchange.world.transfers.insert(*self.data.insert((address, port).into()), Transfer::default());
        reply
    }

    fn transfer(&mut self, verb: &str, name: &str, exchange: &mut Exchange) -> String {
        let Some(data) = self.data else { return "425 Use PASV first".into() };
        let download = match verb {
            "RETR" => Some(self.download(name, exchange)),
            "LIST" | "NLST" => Some(Content::Bytes(LISTING.to_vec().into())),
            _ => None,
        };
        exchange.world.transfers.entry(data).or_default().download = download;
        self.is_transferring = true;
        "150 Opening data connection".into()
    }
}

/// The data connection. An upload ends when the client hangs up.
pub struct Data;

impl Service for Data {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        exchange.input.clear();
        let Some(transfer) = exchange.world.transfers.get_mut(&exchange.place.address) else { return Next::Close };
        let Some(download) = transfer.download.take() else { return Next::Continue };
        transfer.is_done = true;
        exchange.output.add(download);
        Next::Close
    }
}
