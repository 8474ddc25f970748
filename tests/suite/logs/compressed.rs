//! Logs in gzip, zstd, bzip2 and xz.

use std::io::Write;

use super::*;

fn archives(text: &[u8]) -> [Vec<u8>; 4] {
    let (mut gzip, mut bzip2) = (
        flate2::write::GzEncoder::new(Vec::new(), Default::default()),
        bzip2::write::BzEncoder::new(Vec::new(), Default::default()),
    );
    gzip.write_all(text).and(bzip2.write_all(text)).unwrap();
    [
        gzip.finish().unwrap(),
        zstd::encode_all(text, 1).unwrap(),
        bzip2.finish().unwrap(),
        liblzma::encode_all(text, 0).unwrap(),
    ]
}

#[test]
fn archives_are_read_through_every_member_and_never_cut_short() {
    let folder = folder();
    for (n, member) in
        archives(generator::Generator::new(1).list(500).as_bytes()).iter().enumerate()
    {
        let both = member.repeat(2);
        folder.write(&format!("logs/deep/{n}"), &both);
        folder.write("cut", &both[..both.len() - 9]);
        folder.assert_refuses("audit r.txt cut", "truncated or corrupt");
    }
    folder.write("logs/crawl.log", CRAWL_LOG);
    folder.write("logs/.hidden", "junk");
    assert_eq!(folder.json("audit r.txt logs")["input"]["urls"], 4004);
}

#[test]
fn padded_gzip_and_a_long_window_are_no_damage() {
    let folder = folder();
    folder.write(
        "padded",
        [gzip("http://a/\n"), vec![0; 512], gzip("http://b/\n"), vec![0; 7]].concat(),
    );
    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(28).and(long.write_all(b"http://c/\n")).unwrap();
    folder.write("long", long.finish().unwrap());
    assert_eq!(folder.json("audit r.txt padded long")["input"]["urls"], 3);
    folder.write("junk", [gzip("http://a/\n"), b"\0\0http://b/ and more text\n".to_vec()].concat());
    folder.assert_refuses("audit r.txt junk", "truncated or corrupt");
}
