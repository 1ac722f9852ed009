//! The program as users meet it, with real jails and real guests.

mod all_rules;
mod all_templates;
mod bad_input;
mod boundary;
mod endings;
mod evasion;
mod expectations;
mod exports;
mod extractors;
mod formats;
mod guests;
mod harness;
mod hosts;
mod install;
mod launchers;
mod memory;
mod monitor;
mod network;
mod output;
mod own_rules;
mod persistence;
mod policy;
mod service;
mod time;
mod unpacking;
mod user;
