//! A rule system of your own: `cargo run --example toy_dialect`.
//!
//! Its files have a line for each rule, `keep TEXT` or `drop TEXT`. The first rule whose text is in a
//! URL decides, and a URL that has none is dropped. That is all it takes to get audits, diffs, proofs
//! and pruning. A built-in system implements the same trait in `src/dialects/`.

use crawlsieve::extend::{Builder, RuleFile, RuleSystem};
use crawlsieve::{Proof, Result, RuleOptions, Rules, Sieve, Verdict};

struct KeepOrDrop;

impl RuleSystem for KeepOrDrop {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        for line in file.lines().filter(|line| !line.text.trim().is_empty()) {
            let (action, text) = match line.text.split_once(' ') {
                Some(("keep", text)) => (Verdict::Include, text),
                Some(("drop", text)) => (Verdict::Exclude, text),
                _ => {
                    return Err(file.error_at(line.extent.start, "a rule starts with keep or drop"));
                }
            };
            builder.regex_rule(file, &line, &regex_syntax::escape(text), action)?;
        }
        builder.end_stage(Verdict::Exclude);
        Ok(())
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, "drop /private/\nkeep /private/press/\nkeep example.org\n")?;
    let sieve = Sieve::new(Rules::load_as(&file, &KeepOrDrop, &RuleOptions::default())?);

    let decision = sieve.decide("https://example.org/private/press/1").ok_or("no URL")?;
    assert_eq!((decision.verdict, decision.rule), (Verdict::Exclude, Some(1)));

    let check = sieve.check();
    assert_eq!(check.rules[1].finding.proof, Some(Proof::Shadowed));
    let (pruned, _) = sieve.prune(&check)?;
    assert_eq!(pruned, b"drop /private/\nkeep example.org\n");
    println!("Rule 2 never decides. Without it:\n{}", String::from_utf8(pruned)?);
    Ok(())
}
