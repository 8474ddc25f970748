//! Logs in Parquet: their columns, their types, and how threads share them.

use super::*;

#[test]
fn parquet_reads_the_needed_columns_of_every_row_group() {
    use parquet::data_type::{ByteArrayType, Int64Type};
    let folder = folder();
    let schema = parquet::schema::parser::parse_message_type(
        "message m { optional binary url (STRING); required int64 fetch_time (TIMESTAMP_MILLIS); }",
    )
    .unwrap();
    let mut writer = parquet::file::writer::SerializedFileWriter::new(
        std::fs::File::create(folder.path("log")).unwrap(),
        schema.into(),
        Default::default(),
    )
    .unwrap();
    for url in ["http://a/x", "http://b/"] {
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&[url.into()], Some(&[0, 1]), None).unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&[0, 1_772_614_800_000], None, None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.close().unwrap();
    let audit = folder.json("audit r.txt log");
    assert_eq!(
        [&audit["input"]["urls"], &audit["input"]["malformed"], &audit["rules"][0]["wins"]],
        [2, 2, 1]
    );
    assert_eq!(audit["rules"][0]["last_hit"], "2026-03-04T09:00:00Z");
    folder.write("cut", &std::fs::read(folder.path("log")).unwrap()[..100]);
    folder.assert_refuses("audit r.txt cut", "truncated or corrupt");
}

#[test]
fn parquet_values_mean_what_their_types_say() {
    use parquet::data_type::{ByteArrayType, FixedLenByteArrayType, Int32Type};
    let folder = folder();
    let schema = "message log { required binary url (STRING); required int32 date (DATE);
        required fixed_len_byte_array(3) size (DECIMAL(6, 3)); required int32 bytes (UINT_32); }";
    for (sizes, expected) in
        [(schema.to_owned(), 10u64), (schema.replace(" size ", " other "), 1 << 31)]
    {
        let schema = parquet::schema::parser::parse_message_type(&sizes).unwrap();
        let file = std::fs::File::create(folder.path("log")).unwrap();
        let mut writer = parquet::file::writer::SerializedFileWriter::new(
            file,
            schema.into(),
            Default::default(),
        )
        .unwrap();
        let mut group = writer.next_row_group().unwrap();
        for place in 0..4 {
            let mut column = group.next_column().unwrap().unwrap();
            match place {
                0 => column.typed::<ByteArrayType>().write_batch(&["http://a/".into()], None, None),
                1 => column.typed::<Int32Type>().write_batch(&[20_526], None, None),
                2 => column.typed::<FixedLenByteArrayType>().write_batch(
                    &[vec![0, 0x27, 0x10].into()],
                    None,
                    None,
                ),
                _ => column.typed::<Int32Type>().write_batch(&[i32::MIN], None, None),
            }
            .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
        writer.close().unwrap();
        let audit = folder.json("audit r.txt log");
        assert_eq!(audit["input"]["bytes"], expected);
        assert_eq!(audit["rules"][1]["last_hit"], "2026-03-14T00:00:00Z");
    }
}

#[test]
fn threads_share_a_row_group_and_the_members_of_a_gzip_file() {
    use parquet::data_type::{ByteArray, ByteArrayType, Int32Type};
    const ROWS: i32 = 300_000;
    let folder = folder();
    let urls = Vec::from_iter((0..ROWS).map(|row| format!("http://a/{row}")));
    let schema = "message m { required binary url (STRING); optional int32 size; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let file = std::fs::File::create(folder.path("log.parquet")).unwrap();
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(file, schema.into(), Default::default())
            .unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let texts = Vec::from_iter(urls.iter().map(|url| ByteArray::from(&**url)));
    column.typed::<ByteArrayType>().write_batch(&texts, None, None).unwrap();
    column.close().unwrap();
    // The last row has no size, and the first has one that cannot be.
    let mut column = group.next_column().unwrap().unwrap();
    let levels = Vec::from_iter((1..=ROWS).map(|row| i16::from(row < ROWS)));
    let sizes = Vec::from_iter((1..ROWS).map(|row| if row == 1 { -1 } else { 2 }));
    column.typed::<Int32Type>().write_batch(&sizes, Some(&levels), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.close().unwrap();
    let list = urls.join("\n") + "\n";
    let members =
        list.as_bytes().chunks(9999).map(|part| crate::common::gzip(str::from_utf8(part).unwrap()));
    folder.write("log.gz", Vec::from_iter(members).concat());

    for threads in [1, 3] {
        for log in ["log.parquet", "log.gz"] {
            assert!(
                folder.run(&format!("classify r.txt {log} --lines --threads {threads}")).out
                    == list,
                "{log}"
            );
        }
        let input = &folder.json(&format!("audit r.txt log.parquet --threads {threads}"))["input"];
        assert_eq!([&input["bytes"], &input["unreadable_fields"]], [2 * (ROWS - 2), 1]);
    }
}
