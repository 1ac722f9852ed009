//! Reads the guest's users and groups from /etc, because a static program cannot load the C library's NSS modules.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use vivarium_model::policy::RunAs;

pub const ORDINARY_UID: u32 = 1000;

#[derive(Clone)]
pub struct Account {
    pub name: String,
    pub uid: u32,
    pub gid: u32,
    pub home: PathBuf,
}

pub struct Accounts(Vec<Account>);

impl Accounts {
    pub fn load() -> Result<Self> {
        let account = |line: &str| match line.split(':').collect::<Vec<_>>()[..] {
            [name, _, uid, gid, _, home, _] => {
                Some(Account { name: name.into(), uid: uid.parse().ok()?, gid: gid.parse().ok()?, home: home.into() })
            }
            _ => None,
        };
        Ok(Self(fs::read_to_string("/etc/passwd")?.lines().filter_map(account).collect()))
    }

    pub fn get(&self, who: RunAs) -> Result<&Account> {
        let uid = if who == RunAs::Root { 0 } else { ORDINARY_UID };
        self.0.iter().find(|account| account.uid == uid).with_context(|| format!("the guest has no user {uid}"))
    }

    pub fn name_of(&self, uid: u64) -> String {
        let account = self.0.iter().find(|account| u64::from(account.uid) == uid);
        account.map_or_else(|| uid.to_string(), |account| account.name.clone())
    }
}

impl Account {
    /// Returns the folder in which the sample is placed.
    pub fn downloads(&self) -> PathBuf {
        self.home.join("Downloads")
    }

    pub fn groups(&self) -> Result<Vec<u32>> {
        let joined = |line: &str| match line.split(':').collect::<Vec<_>>()[..] {
            [_, _, gid, members] if members.split(',').any(|member| member == self.name) => gid.parse().ok(),
            _ => None,
        };
        Ok(fs::read_to_string("/etc/group")?.lines().filter_map(joined).chain([self.gid]).collect())
    }
}
