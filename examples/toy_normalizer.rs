//! A normaliser that a rule file configures: `cargo run --example toy_normalizer`.
//!
//! A line such as `cut ;jsessionid=` has each URL cut off at that text before the rules see it. Every
//! other line is a regex of URLs to exclude.

use crawlsieve::extend::{Builder, Normalizer, RuleFile, RuleSystem};
use crawlsieve::{Proof, Result, RuleOptions, Rules, Sieve, Verdict};

struct CutAt(String);

impl Normalizer for CutAt {
    fn name(&self) -> String {
        format!("cut at {}", self.0)
    }

    fn changed_urls(&self) -> String {
        regex_syntax::escape(&self.0)
    }

    fn triggers(&self) -> Vec<String> {
        vec![self.0.clone()]
    }

    fn normalize(&self, url: &str, out: &mut String) {
        out.push_str(url.split_once(&self.0).map_or(url, |(kept, _)| kept.trim_end()));
    }

    /// A URL that has been cut no longer holds the text.
    fn has_regular_fixed_points(&self) -> bool {
        true
    }
}

struct Exclusions;

impl RuleSystem for Exclusions {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        for line in file.lines() {
            match line.text.strip_prefix("cut ") {
                Some(text) => builder.normalize_with(CutAt(text.to_owned()))?,
                None => builder.regex_rule(file, &line, line.text, Verdict::Exclude)?,
            }
        }
        builder.end_stage(Verdict::Include);
        Ok(())
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, "cut ;jsessionid=\n\\.pdf$\n;jsessionid=\n")?;
    let sieve = Sieve::new(Rules::load_as(&file, &Exclusions, &RuleOptions::default())?);

    let explanation = sieve.explain("https://example.org/a.pdf;jsessionid=1")?;
    assert_eq!(explanation.seen_as, "https://example.org/a.pdf");
    assert_eq!((explanation.verdict, explanation.rule), (Verdict::Exclude, Some(1)));

    // Proofs know of the normaliser too: no rule ever sees a session id.
    assert_eq!(sieve.check().rules[1].finding.proof, Some(Proof::Dead));
    println!("The rules see {}, and rule 2 is dead.", explanation.seen_as);
    Ok(())
}
