//! A QMP connection to QEMU, separate from libvirt's. After starting QEMU, libvirt reads some 400 CPU properties one by
//! one and accepts no command meanwhile. This connection restores the guest during that time.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

pub struct Qmp(RefCell<BufReader<UnixStream>>);

impl Qmp {
    pub fn new(stream: UnixStream) -> Result<Self> {
        let qmp = Self(BufReader::new(stream).into());
        // The greeting is skipped like an event.
        qmp.command("qmp_capabilities", json!({}))?;
        Ok(qmp)
    }

    pub fn command(&self, name: &str, arguments: Value) -> Result<Value> {
        let mut stream = self.0.borrow_mut();
        stream.get_mut().write_all(format!("{}\n", json!({ "execute": name, "arguments": arguments })).as_bytes())?;
        loop {
            let mut line = String::new();
            ensure!(stream.read_line(&mut line)? > 0, "QEMU has ended");
            let mut reply: Value = serde_json::from_str(&line)?;
            if let Some(result) = reply.get_mut("return") {
                return Ok(result.take());
            }
            if let Some(error) = reply.get("error") {
                bail!("QEMU refused {name}: {}", error["desc"]);
            }
        }
    }
}
