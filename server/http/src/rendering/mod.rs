//! Turns reports into HTML and into the text of a ticket, for the pages, the API and the command line.

pub mod standalone;
pub mod templates;
pub mod ticket;
pub mod view;
