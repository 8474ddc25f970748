//! `classify --columns`: the same whole rows from every kind of log, and in every format.

use crawlsieve::{Column, RowFormat, ScanOptions};

use crate::common::*;

#[test]
fn every_log_gives_its_own_fields() {
    let folder = Folder::new();
    folder.write("r.txt", "-/x\n+.\n");
    for (text, line) in [
        (
            "2026-03-04T09:00:00.000Z   200      5 http://A/x L - text/html #001 - D - - {\"warcFilename\":\"w.warc\"}\n",
            1,
        ),
        (
            " CDX N b a m s k r M S V g\na)/x 20260304090000 http://A/x text/html 200 D - - 5 0 w.warc\n",
            2,
        ),
        (" CDX a b\n CDX g k m a b s S\nw.warc D text/html http://A/x 20260304090000 200 5\n", 3),
        (
            "a)/x 20260304090000 {\"url\": \"http://A/x\", \"mime\": \"text\\/html\", \"status\": \"200\", \"digest\": \"D\", \"length\": \"5\", \"offset\": \"0\", \"filename\": \"w.warc\"}\n",
            1,
        ),
        (
            "Report\n\nURL;Content Type;Status;Size;Digest;WARC;Time\nhttp://A/x;\"Text/HTML; charset=x\";200;5;D;w.warc;2026-03-04 09:00:00\n",
            4,
        ),
        (
            "[[\"original\",\"mimetype\",\"statuscode\",\"length\",\"digest\",\"warc\",\"timestamp\"],\n[\"http://A/x\",\"text/html\",\"200\",\"5\",\"D\",\"w.warc\",\"20260304090000\"]]",
            2,
        ),
    ] {
        folder.write("log", text);
        let ran = folder.run("classify r.txt log --columns url,verdict,rule,source,pattern,host,status,bytes,mime,time,digest,seed,warc,file,line");
        assert_eq!(
            ran.out,
            format!(
                "http://A/x\texclude\t1\tr.txt:1\t/x\ta\t200\t5\ttext/html\t2026-03-04T09:00:00Z\tD\t-\tw.warc\tlog\t{line}\n"
            ),
            "{}",
            ran.err
        );
    }
    folder.assert_refuses("classify r.txt log --columns url,size", "there is no column size");
}

#[test]
fn lines_are_counted_across_chunks_and_threads() {
    let folder = Folder::new();
    let logs = [folder.write(
        "log",
        String::from_iter(
            (1..500)
                .map(|line| if line % 7 == 0 { "\n".to_owned() } else { format!("x:{line}\n") }),
        ),
    )];
    let options = ScanOptions { chunk_bytes: 50, threads: 3, ..Default::default() };
    let mut out = Vec::new();
    sieve("r.txt", "+.\n")
        .classify_columns(
            &logs,
            &[Column::Url, Column::Line],
            RowFormat::Tsv,
            &[],
            &options,
            &mut out,
        )
        .unwrap();
    let expected = (1..500).filter(|line| line % 7 != 0).map(|line| format!("x:{line}\t{line}\n"));
    assert_eq!(String::from_utf8(out).unwrap(), String::from_iter(expected));
}

#[test]
fn parquet_holds_the_same_rows_as_text_and_can_be_sliced() {
    let folder = Folder::new();
    folder.write("r.txt", "-=x\n+.\n");
    let page = fetched("http://a/?=x,y").replace(" - - -\n", " sha1:A http://a/ -\n");
    folder.write(
        "log",
        [page, fetched("http://b/").replace("text/html", "image/png")].concat().repeat(3000),
    );
    assert_eq!(
        folder.run("classify r.txt log --columns all --format parquet -o rows.parquet").status,
        0
    );
    let columns = "--columns url,pattern,status,bytes,mime,time,digest,via,hop_path,seed,line --mime text/* --format csv";
    let [of_log, of_parquet] = ["log", "rows.parquet"]
        .map(|log| folder.run(&format!("classify r.txt {log} {columns}")).out);
    assert!(of_log == of_parquet);
    assert_eq!(
        of_log.lines().nth(2).unwrap(),
        "\"http://a/?=x,y\",\"'=x\",200,10,text/html,2026-03-04T09:00:00Z,sha1:A,,L,http://a/,3"
    );
    assert!(
        folder
            .run("classify r.txt log --columns rule,warc --format jsonl")
            .out
            .starts_with("{\"rule\":1,\"warc\":null}\n")
    );
}
