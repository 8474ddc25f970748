//! Writes a large corpus: `cargo run --release --example generate -- FOLDER [URLS] [RULES] [SEED]`.

#[path = "../corpora/generator.rs"]
mod generator;

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(
        std::env::args().nth(1).ok_or("usage: generate FOLDER [URLS] [RULES] [SEED]")?,
    );
    let number = |place, default| {
        std::env::args().nth(place).map_or(Ok(default), |text: String| text.parse::<usize>())
    };
    let (urls, rules, mut generator) =
        (number(2, 1_000_000)?, number(3, 200)?, generator::Generator::new(number(4, 1)? as u64));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("regex-urlfilter.txt"), generator.nutch_rules(rules))?;
    fs::write(folder.join("sharepoint.csv"), generator.sharepoint_rules(rules))?;
    let create = |name| File::create(folder.join(name)).map(BufWriter::new);
    let (mut list, mut log) = (create("urls.txt")?, create("crawl.log")?);
    for _ in 0..urls {
        let url = generator.url();
        writeln!(list, "{url}")?;
        log.write_all(generator.crawl_log_line(&url).as_bytes())?;
    }
    Ok(list.flush().and(log.flush())?)
}
