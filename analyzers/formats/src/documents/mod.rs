//! Parses documents, web pages, pictures and shortcuts.

mod binary_office;
pub mod chm;
pub mod compound;
mod drawn;
mod fields;
mod finder;
mod hta;
pub mod lnk;
mod markup;
mod msix;
mod objects;
mod office_xml;
pub mod onenote;
pub mod package;
pub mod page;
pub mod pdf;
pub mod picture;
mod picture_end;
pub mod plain;
pub mod rtf;
mod smuggling;
mod vba;
