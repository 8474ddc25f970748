//! crawlsieve against its peers, on one thread: `cargo bench --bench compare [--features hyperscan] [-- RULES LOG]`.
//!
//! RULES is a Nutch file without scopes, and LOG has one URL a line. Without them, each kind of generated list is used.
//! A peer must name the same rule for every URL before its time counts.

#[path = "../corpora/generator.rs"]
mod generator;
#[cfg(feature = "hyperscan")]
#[path = "compare/hyperscan.rs"]
mod hyperscan;

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use crawlsieve::{AuditOptions, Outcome, RuleOptions, Rules, ScanOptions, Sieve, Tuning};
use generator::{Generator, ListKind};
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind, PatternSet, meta};

type Fallible<T> = Result<T, Box<dyn Error>>;
/// Gives the index of the first pattern that matches.
type Peer = Box<dyn FnMut(&[u8]) -> Option<usize>>;

/// The seconds that a peer gets for one pass; a slow one is judged on fewer URLs.
const PEER_SECONDS: f64 = 2.0;

fn builder() -> meta::Builder {
    let mut builder = meta::Builder::new();
    builder.syntax(syntax::Config::new().unicode(false).utf8(false));
    builder
}

fn regex_set(patterns: &[&str]) -> Fallible<Peer> {
    let config = meta::Config::new()
        .match_kind(MatchKind::All)
        .which_captures(regex_automata::nfa::thompson::WhichCaptures::None);
    let regex = builder()
        .configure(config.utf8_empty(false).nfa_size_limit(None).hybrid_cache_capacity(1 << 30))
        .build_many(patterns)?;
    let (mut cache, mut set) = (regex.create_cache(), PatternSet::new(patterns.len()));
    Ok(Box::new(move |url| {
        regex.which_overlapping_matches_with(&mut cache, &Input::new(url), &mut set);
        let first = (!set.is_empty()).then(|| set.iter().next())??;
        set.clear();
        Some(first.as_usize())
    }))
}

fn rule_by_rule(patterns: &[&str]) -> Fallible<Peer> {
    let regexes = patterns
        .iter()
        .map(|pattern| Ok(builder().build(pattern)?))
        .collect::<Fallible<Vec<_>>>()?;
    Ok(Box::new(move |url| regexes.iter().position(|regex| regex.is_match(url))))
}

/// The median rate of three runs, in millions of URLs a second.
fn median(mut run: impl FnMut() -> Fallible<u64>) -> Fallible<f64> {
    let mut rates = Vec::new();
    for _ in 0..3 {
        let start = Instant::now();
        rates.push(run()? as f64 / start.elapsed().as_secs_f64() / 1e6);
    }
    rates.sort_by(f64::total_cmp);
    Ok(rates[1])
}

fn compare(name: &str, text: &str, log: PathBuf) -> Fallible<()> {
    let rules = || Rules::parse("regex-urlfilter.txt", text, &RuleOptions::default());
    let (sieve, bytes) = (Sieve::new(rules()?), std::fs::read(&log)?);
    let urls: Vec<_> = bytes
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|url| !url.is_empty())
        .take(500_000)
        .collect();
    let ours = sieve
        .classifier()
        .classify(urls.iter().copied())
        .iter()
        .map(|found| Some((*found)?.rule? as usize - 1))
        .collect::<Vec<_>>();
    // A careful user would not hand a peer the final catch-all.
    let all: Vec<_> = sieve.book().rules.iter().map(|rule| rule.pattern.as_str()).collect();
    let patterns = all.strip_suffix(&["."]).unwrap_or(&all);
    println!("{name}: {} rules, millions of URLs a second", all.len());

    let (logs, default) = ([log], Tuning::default());
    let tunings = [
        ("crawlsieve", default),
        ("  without the prefilter", Tuning { gate: false, ..default }),
        ("  without that and lanes", Tuning { gate: false, lanes: false, ..default }),
    ];
    for (label, tuning) in tunings {
        let (audit, options) = (
            AuditOptions { proofs: false, ..AuditOptions::default() },
            ScanOptions { threads: 1, map_files: true, ..ScanOptions::default() },
        );
        let rate = median(|| {
            match Sieve::tuned(rules()?, tuning).audit(&logs, &audit, &options)?.outcome() {
                Outcome::Audit(audit) => Ok(audit.input.accounts.urls),
                _ => Err("an audit gives an audit".into()),
            }
        })?;
        println!("  {label:26}{rate:8.2}");
    }
    let peers = [
        #[cfg(feature = "hyperscan")]
        ("Hyperscan", hyperscan::peer(patterns)),
        ("regex-automata set", regex_set(patterns)),
        ("rule by rule", rule_by_rule(patterns)),
    ];
    for (label, peer) in peers {
        let Ok(mut peer) = peer.inspect_err(|error| println!("  {label:26} refuses: {error}"))
        else {
            continue;
        };
        let (start, mut count) = (Instant::now(), 0);
        while count < urls.len()
            && (count % 64 != 0 || start.elapsed().as_secs_f64() < PEER_SECONDS)
        {
            if peer(urls[count]) != ours[count].filter(|&index| index < patterns.len()) {
                return Err(format!(
                    "{label} disagrees on {}",
                    String::from_utf8_lossy(urls[count])
                )
                .into());
            }
            count += 1;
        }
        let rate = median(|| {
            Ok(urls[..count]
                .iter()
                .map(|url| std::hint::black_box(peer(url)))
                .fold(0, |count, _| count + 1))
        })?;
        println!("  {label:26}{rate:8.2}");
    }
    Ok(())
}

fn main() -> Fallible<()> {
    if let [rules, log] =
        &std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect::<Vec<_>>()[..]
    {
        return compare(rules, &std::fs::read_to_string(rules)?, log.into());
    }
    let log = tempfile::NamedTempFile::new()?;
    for kind in ListKind::ALL {
        std::fs::write(&log, Generator::new(1).list_of(kind, 5_000_000))?;
        for count in [10, 200, 2000] {
            compare(
                &format!("{kind:?}"),
                &Generator::new(1).nutch_rules(count),
                log.path().to_owned(),
            )?;
        }
    }
    Ok(())
}
