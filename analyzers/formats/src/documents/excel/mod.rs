//! Reads spreadsheets' formulas: Excel 4 macros, and the cells that start a program or fetch from the network.

pub mod biff;
mod book;
pub mod cells;
pub mod cipher;
mod folding;
pub mod packaged;
pub mod sylk;
mod tokens;
