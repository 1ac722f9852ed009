//! Renders the SVG drawings that have enough shapes for a QR code, whatever curves, styles and transforms place them.

use std::fs;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::case::Case;
use crate::documents::picture;
use crate::tool::Tool;

const RENDERER: Tool = Tool { program: "rsvg-convert", package: "librsvg2-bin" };
/// The smallest code has more outlines than this, even if its modules are joined. Few icons have.
const MIN_OUTLINES: usize = 20;
/// Each takes about 50 ms.
const MAX_DRAWINGS: usize = 200;
const SIDE: &str = "1200";

/// Returns whether a code was decoded.
pub fn search(case: &mut Case, markup: &str) -> Result<bool> {
    static OUTLINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:rect|circle|ellipse|use|polygon|polyline|line)\b|[\s"'0-9z]m\s*-?[0-9.]"#)
            .expect("it is valid")
    });
    let all = if case.file_type.kind == "svg" { vec![markup.into()] } else { inline(markup) };
    let drawings = all.iter().filter(|drawing| OUTLINE.find_iter(drawing).nth(MIN_OUTLINES).is_some());
    let mut is_found = false;
    for (number, drawing) in drawings.enumerate() {
        if number == MAX_DRAWINGS {
            case.over_limit(format!("only its first {MAX_DRAWINGS} drawings were searched for QR codes"));
            break;
        }
        // What the renderer refuses is left to the search for a lattice.
        if let Ok((width, pixels)) = picture::decode(&render(drawing)?) {
            is_found |= picture::scan_grey(case, width, &pixels) || picture::scan_smoothed(case, width, &pixels);
        }
    }
    Ok(is_found)
}

/// Returns a PNG file, or nothing if the drawing is malformed.
fn render(drawing: &str) -> Result<Vec<u8>> {
    // To write to a pipe, or over a file, GLib makes system calls that the jail does not allow.
    let folder = tempfile::tempdir()?;
    let [input, output] = ["in.svg", "out.png"].map(|name| folder.path().join(name).to_string_lossy().into_owned());
    fs::write(&input, drawing)?;
    let (_, ending) = RENDERER.run(["--keep-aspect-ratio", "-w", SIDE, "-h", SIDE, "--output", &output, &input])?;
    ensure!(ending.status.is_some(), "its drawing broke the program that renders it");
    Ok(fs::read(output).unwrap_or_default())
}

/// Returns a page's outermost `svg` elements, with the namespaces that HTML lets them leave out.
fn inline(html: &str) -> Vec<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<svg[ \t\r\n>]|</svg>").expect("it is valid"));
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for tag in TAG.find_iter(html) {
        if tag.as_str() != "</svg>" {
            (start, depth) = (if depth == 0 { tag.start() } else { start }, depth + 1);
        } else if depth > 0 {
            depth -= 1;
            let rest = &html[start + "<svg".len()..tag.end()];
            let spaces = [("xmlns=", "2000/svg"), ("xmlns:xlink=", "1999/xlink")].into_iter();
            let lacking = spaces.filter(|(name, _)| !rest.split('>').next().unwrap_or_default().contains(name));
            let declared = lacking.map(|(name, space)| format!(" {name}\"http://www.w3.org/{space}\""));
            all.extend((depth == 0).then(|| format!("<svg{}{rest}", declared.collect::<String>())));
        }
    }
    all
}
