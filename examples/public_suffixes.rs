//! Writes `src/rules/nutch/suffixes.txt` from the list that the `psl` crate was built from.
//!
//! `cargo run --example public_suffixes -- PSL_CRATE/data/rules.txt > src/rules/nutch/suffixes.txt`
//!
//! The crate answers for one host, but cannot say which suffixes lie below another.

use std::collections::BTreeMap;

fn main() -> std::io::Result<()> {
    let path = std::env::args().nth(1).expect("name the list of rules");
    let list = std::fs::read_to_string(path)?;
    let mut below = BTreeMap::<&str, Vec<&str>>::new();
    for rule in list.lines() {
        // `-` is no label of any rule, so only a wildcard matches it.
        let name = rule.replace('*', "-");
        let is_icann = psl::suffix(name.as_bytes()).is_some_and(|suffix| {
            suffix.typ() == Some(psl::Type::Icann) && suffix.as_bytes() == name.as_bytes()
        });
        if let Some((label, parent)) = rule.split_once('.').filter(|_| is_icann) {
            below.entry(parent).or_default().push(label);
        }
    }
    println!(
        "# A name, then each label that makes a public suffix of it. See examples/public_suffixes.rs."
    );
    println!(
        "# From the ICANN part of the Public Suffix List (https://publicsuffix.org, MPL-2.0)."
    );
    for (parent, labels) in below {
        println!("{parent} {}", labels.join(" "));
    }
    Ok(())
}
