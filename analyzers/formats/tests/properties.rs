//! Property tests: randomly built containers yield exactly their members, and damage that loses one is reported as a
//! gap.

use std::io::{self, Cursor, Read, Write};
use std::time::Duration;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vivarium_formats::{Member, MemberSink, Subject, examine};
use vivarium_model::evidence::{Examination, Treatment};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

type Files = Vec<(String, Vec<u8>)>;

#[derive(Default)]
struct Collected(Files);

impl MemberSink for Collected {
    fn begin(&mut self, member: Member) -> Option<u64> {
        self.0.push((member.name, Vec::new()));
        Some(1 << 20)
    }

    fn write_member(&mut self, content: &mut dyn Read) -> io::Result<u64> {
        io::copy(content, &mut self.0.last_mut().unwrap().1)
    }

    fn passwords(&mut self, _: Vec<String>) -> Vec<String> {
        vec!["wrong".into(), "right".into()]
    }
}

fn open(bytes: &[u8]) -> (Files, Examination) {
    let mut collected = Collected::default();
    let (path, password_time) = ("/dev/null".as_ref(), Duration::MAX);
    let subject = Subject { bytes, path, name: "x", is_excerpt: false, password_time, reads_pictures: false };
    let examination = examine(subject, &mut collected).examination;
    (collected.0, examination)
}

fn zip(files: &Files, style: u8) -> Vec<u8> {
    let method = if style & 1 == 0 { CompressionMethod::Stored } else { CompressionMethod::Deflated };
    let options = SimpleFileOptions::default().compression_method(method).large_file(style & 2 != 0);
    let options = if style & 4 == 0 { options } else { options.with_aes_encryption(zip::AesMode::Aes256, "right") };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn mail(files: &Files, style: u8) -> Vec<u8> {
    let mut mail = String::from("From: a@one.test\nContent-Type: multipart/mixed; boundary=\"=b\"\n\n");
    for (name, content) in files {
        let (encoding, body) = match style & 1 {
            0 => ("base64", data_encoding::BASE64_MIME.encode(content).replace('\r', "")),
            _ => ("quoted-printable", content.iter().map(|byte| format!("={byte:02X}=\n")).collect()),
        };
        mail += &format!(
            "--=b\nContent-Type: text/plain; name=\"{name}\"\nContent-Transfer-Encoding: {encoding}\n\n{body}\n"
        );
    }
    (mail + "--=b--\n").replace('\n', if style & 2 == 0 { "\n" } else { "\r\n" }).into()
}

fn files() -> impl Strategy<Value = Files> {
    prop::collection::btree_map("[a-zé名]{1,40}", prop::collection::vec(any::<u8>(), 0..600), 1..6)
        .prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_goes_in_comes_out(files in files(), style: u8) {
        for container in [zip(&files, style), tar(&files), mail(&files, style)] {
            let (found, examination) = open(&container);
            prop_assert_eq!((&found, examination.file_type.treatment, examination.gaps), (&files, Treatment::Unpack, vec![]));
        }
    }

    #[test]
    fn joined_archives_with_data_around_them_give_all(first in files(), second in files(), style: u8, around: [Vec<u8>; 2]) {
        let found = open(&[&around[0][..], &zip(&first, style), &zip(&second, style >> 3), &around[1]].concat()).0;
        prop_assert!(first.iter().chain(&second).all(|file| found.contains(file)));
    }

    #[test]
    fn a_cut_or_changed_archive_gives_its_content_or_a_gap(files in files(), style: u8, at: prop::sample::Index, change: u8) {
        let mut packer = GzEncoder::new(Vec::new(), Default::default());
        packer.write_all(&files[0].1).unwrap();
        for (mut container, held) in [(zip(&files, style), &files[..]), (packer.finish().unwrap(), &files[..1])] {
            // The first four bytes are left intact, since without its magic the file is not an archive.
            let at = 4 + at.index(container.len() - 4);
            if change < 128 { container.truncate(at) } else { container[at] ^= change }
            let (found, examination) = open(&container);
            let is_whole = held.iter().all(|(_, content)| content.is_empty() || found.iter().any(|(_, other)| other == content));
            prop_assert!(is_whole || !examination.gaps.is_empty());
        }
    }
}
