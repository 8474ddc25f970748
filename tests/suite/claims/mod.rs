//! Holds every claim of a proof to brute force, on random policies of every shape and on chains of them.
//!
//! `CLAIMS=1000000 cargo test --release claims -- --nocapture` runs a long round, and `SEED` starts it elsewhere.

mod policies;

use std::collections::BTreeMap;

use crawlsieve::{
    Change, Check, DiffOptions, Outcome, Proof, RuleOptions, Rules, ScanOptions, Settings, Sieve,
    Source, Verdict,
};
use fastrand::Rng;

use self::policies::{File, World, all_urls};
use crate::common::Folder;

/// What happens to a URL, and the line that is credited with it.
type Fate = ((Verdict, Settings), Option<Source>);

struct Trial {
    folder: Folder,
    urls: Vec<String>,
    /// How many claims of each kind have held.
    held: BTreeMap<String, u64>,
}

impl Trial {
    /// One file by itself, or a chain of several.
    fn load(&self, files: &[File], world: Option<&World>) -> Rules {
        let mut paths = Vec::new();
        for file in files {
            let text = file.lines.join("\n");
            paths.push(
                self.folder
                    .write(&file.name, world.map_or(text.clone(), |world| world.settled(text))),
            );
        }
        if files.len() > 1 {
            let names: Vec<_> = files.iter().map(|file| &file.name).collect();
            paths[0] = self.folder.write("chain.toml", format!("chain = {names:?}"));
        }
        let options = world.map_or(RuleOptions::default(), |world| world.options.clone());
        Rules::load(&paths[0], &options).unwrap_or_else(|error| panic!("{error}\n{files:#?}"))
    }

    fn fates_of(&self, urls: &[String], files: &[File], world: &World) -> Vec<Fate> {
        let sieve = Sieve::new(self.load(files, Some(world)));
        let mut classifier = sieve.classifier();
        let decisions = classifier.classify(urls.iter().map(String::as_bytes)).iter().flatten();
        let fates = decisions.map(|decision| {
            assert_ne!(decision.verdict, Verdict::Unknown);
            let settings = sieve.book().settings[decision.settings as usize].clone();
            (
                (decision.verdict, settings),
                decision.rule.map(|id| sieve.book().rule(id).source.clone()),
            )
        });
        fates.collect()
    }

    fn fates(&self, files: &[File], world: &World) -> Vec<Fate> {
        self.fates_of(&self.urls, files, world)
    }

    /// A URL whose outcome differs from what it was.
    fn changed(&self, before: &[Fate], files: &[File], world: &World) -> Option<&String> {
        let after = self.fates(files, world);
        (0..self.urls.len()).find(|&at| before[at].0 != after[at].0).map(|at| &self.urls[at])
    }

    fn count(&mut self, kind: impl Into<String>) {
        *self.held.entry(kind.into()).or_default() += 1;
    }

    fn run(&mut self, seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let files: Vec<_> =
            (0..[1, 1, 2, 3][rng.usize(..4)]).map(|number| File::random(rng, number)).collect();
        let worlds: Vec<_> =
            [true, false, false].map(|is_usual| World::random(rng, is_usual)).into();
        let fates: Vec<_> = worlds.iter().map(|world| self.fates(&files, world)).collect();
        let sieve = Sieve::new(self.load(&files, None));
        let check = sieve.check();
        let case = Case { seed, files: &files, worlds: &worlds, fates: &fates };
        self.check_reach(&case, &check);
        self.check_deletions(&case, &check, rng);
        if let [file] = &files[..] {
            self.check_pruning(&case, file, &sieve, &check);
        }
        for _ in 0..2 {
            self.check_equivalence(&case, rng);
        }
    }

    /// Dead and shadowed rules never decide, even with only their cover in the way, and examples are true.
    fn check_reach(&mut self, case: &Case, check: &Check) {
        for checked in &check.rules {
            let (source, finding) = (Some(&checked.rule.source), &checked.finding);
            let proof = finding.proof.unwrap();
            let context = || format!("{checked:#?}\n{}", case.describe());
            if proof.never_decides() {
                let others = check.rules.iter().filter(|other| {
                    other.rule.id != checked.rule.id && !finding.covered_by.contains(&other.rule.id)
                });
                let fewer = without(case.files, others.map(|other| &other.rule.source), true);
                for fates in [&case.fates[0], &self.fates(&fewer, &case.worlds[0])] {
                    assert!(fates.iter().all(|fate| fate.1.as_ref() != source), "{}", context());
                }
            } else if let (Some(example), [_]) = (&finding.example, case.files) {
                let usual = &case.worlds[0];
                let mut world =
                    if finding.condition.is_some() { usual.silent() } else { usual.clone() };
                world.options.hop_path = finding.example_hop_path.clone();
                let outcome = &self.fates_of(std::slice::from_ref(example), case.files, &world)[0];
                // A rule that cannot be evaluated may take the credit, with the same verdict.
                assert!(
                    outcome.1.as_ref() == source || outcome.0.0 == checked.rule.action,
                    "{}",
                    context()
                );
            } else {
                continue;
            }
            self.count(if proof.never_decides() { proof.name() } else { "live" });
        }
    }

    /// The rules that can go change no outcome: alone, all together, or any of them.
    fn check_deletions(&mut self, case: &Case, check: &Check, rng: &mut Rng) {
        let can_go: Vec<_> =
            check.rules.iter().filter(|checked| checked.finding.can_go()).collect();
        let redundant =
            can_go.iter().filter(|checked| checked.finding.proof == Some(Proof::Redundant));
        let mut deletions: Vec<_> =
            redundant.map(|&checked| ("redundant", vec![checked])).collect();
        if can_go.len() > 1 {
            deletions.push(("removable together", can_go.clone()));
            for _ in 0..2 {
                deletions.push((
                    "removable together",
                    can_go.iter().copied().filter(|_| rng.bool()).collect(),
                ));
            }
        }
        for (kind, deleted) in deletions {
            let fewer =
                without(case.files, deleted.iter().map(|checked| &checked.rule.source), false);
            for (world, before) in case.worlds.iter().zip(case.fates) {
                let changed = self.changed(before, &fewer, world);
                assert_eq!(
                    changed,
                    None,
                    "without {deleted:#?}\nin {world:?}\n{}",
                    case.describe()
                );
            }
            self.count(kind);
            self.count(format!("shape {:?}", case.files.iter().map(File::shape).max().unwrap()));
        }
    }

    fn check_pruning(&mut self, case: &Case, file: &File, sieve: &Sieve, check: &Check) {
        // It may refuse, but what it writes must be right.
        let Ok((bytes, removed)) = sieve.prune(check) else {
            return self.count("refused to prune");
        };
        let mut pruned = file.clone();
        pruned.lines = vec![String::from_utf8(bytes).unwrap()];
        for (world, before) in case.worlds.iter().zip(case.fates).filter(|_| !removed.is_empty()) {
            let changed = self.changed(before, std::slice::from_ref(&pruned), world);
            assert_eq!(changed, None, "pruned to {pruned:?}\nin {world:?}\n{}", case.describe());
        }
        if !removed.is_empty() {
            self.count("pruned");
        }
    }

    fn check_equivalence(&mut self, case: &Case, rng: &mut Rng) {
        let mut new = case.files.to_vec();
        let file = &mut new[rng.usize(..case.files.len())];
        let [one, other] = [(); 2].map(|()| rng.usize(file.body.clone()));
        match rng.usize(..3) {
            0 => file.lines[one].clear(),
            1 => file.lines.swap(one, other),
            _ => file.lines[one] = file.random_line(rng),
        }
        // Another folder, since other readings open a chain's files again.
        let elsewhere = Trial { folder: Folder::new(), urls: Vec::new(), held: BTreeMap::new() };
        let (before, after) = (self.load(case.files, None), elsewhere.load(&new, None));
        let run = Change::new(&before, &after).diff(
            &[],
            &DiffOptions::default(),
            &ScanOptions::default(),
        );
        let Outcome::Diff(diff) = run.unwrap().outcome() else { panic!("a diff gives a diff") };
        let context = || format!("{diff:#?}\nto {new:#?}\n{}", case.describe());
        if diff.equivalent == Some(true) {
            for (world, before) in case.worlds.iter().zip(case.fates) {
                assert_eq!(self.changed(before, &new, world), None, "in {world:?}\n{}", context());
            }
            self.count("equivalent");
        }
        // The hop path of an example is not shown, so it cannot be tried.
        let reads_hops =
            [case.files, &new].concat().iter().any(|file| file.name.ends_with(".cxml"));
        for change in diff.changes.iter().filter(|_| !reads_hops) {
            let example = [change.example.clone().unwrap()];
            let [old, new] =
                [case.files, &new].map(|files| self.fates_of(&example, files, &case.worlds[0]));
            assert_ne!(old[0].0, new[0].0, "{}", context());
            self.count("not equivalent");
        }
    }
}

struct Case<'c> {
    seed: u64,
    files: &'c [File],
    /// The first has the usual reading: for `User-agent: *` and a web source.
    worlds: &'c [World],
    fates: &'c [Vec<Fate>],
}

impl Case<'_> {
    fn describe(&self) -> String {
        format!("seed {}: {:#?}", self.seed, self.files)
    }
}

/// The files without some lines. With `keeps_meaning`, each leaves one that keeps its group or list alive.
fn without<'s>(
    files: &[File],
    sources: impl Iterator<Item = &'s Source>,
    keeps_meaning: bool,
) -> Vec<File> {
    let mut files = files.to_vec();
    for source in sources {
        let file = files.iter_mut().find(|file| source.file.ends_with(&file.name)).unwrap();
        let filler = match &file.name[2..] {
            "robots.txt" if keeps_meaning => "Disallow:",
            "domain-urlfilter.txt" if keeps_meaning => "nowhere.invalid",
            _ => "",
        };
        file.lines[source.line as usize - 1] = filler.to_owned();
    }
    files
}

#[test]
fn every_claim_holds_under_brute_force() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut trial = Trial { folder: Folder::new(), urls: all_urls(), held: BTreeMap::new() };
    let is_claim = |kind: &str| !kind.starts_with("shape") && !kind.starts_with("refused");
    let claims = |trial: &Trial| {
        trial.held.iter().filter(|(kind, _)| is_claim(kind)).map(|(_, n)| n).sum::<u64>()
    };
    let mut seed = setting("SEED", 0);
    while claims(&trial) < setting("CLAIMS", 1000) {
        trial.run(seed);
        seed += 1;
    }
    println!("up to seed {seed}: {:#?}", trial.held);
    let kinds = |prefix| {
        trial
            .held
            .keys()
            .filter(|kind| kind.starts_with("shape") == prefix && !kind.starts_with("refused"))
            .count()
    };
    assert_eq!((kinds(false), kinds(true)), (8, 10), "the seeds must reach every claim and shape");
}
