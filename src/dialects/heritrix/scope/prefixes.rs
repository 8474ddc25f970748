//! The decide rules that hold SURT prefixes, from the seeds and from a list of their own.

use super::opinion::Role;
use super::{DECISIONS, Reader};
use crate::dialects::gap::{Field, Gap};
use crate::dialects::heritrix::classes::Reach;
use crate::dialects::heritrix::entries::{self, Entry};
use crate::dialects::heritrix::failure::{Evaluated, Failure};
use crate::dialects::heritrix::lints;
use crate::dialects::heritrix::netarchive::{self, WwwSwitches};
use crate::dialects::heritrix::seeds::{Seed, SeedLine};
use crate::dialects::heritrix::spring::Place;
use crate::dialects::heritrix::surt::{self, PrefixSet};
use crate::dialects::heritrix::view::View;
use crate::policy::{Condition, Verdict};

/// A line, and the prefixes that it gives one rule.
#[derive(Clone)]
struct Line {
    entry: Entry,
    prefixes: Vec<String>,
    role: Role,
}

impl<'b> Reader<'_, 'b, '_> {
    pub(super) fn prefixes(
        &mut self,
        view: &View<'b>,
        reach: Reach,
        is_negated: bool,
        action: Verdict,
    ) -> Evaluated<()> {
        let uses_seeds = view.switch("seedsAsSurtPrefixes", true, self.builder)?;
        let checks_referrer = view.switch("alsoCheckVia", false, self.builder)?;
        let switches = WwwSwitches::of(view, self.seeds.tags_sources, self.builder)?;
        let of_seed = |seed: &Seed| match reach {
            Reach::WithAndWithoutWww => switches.prefixes(&surt::implied(&seed.url), seed.is_open),
            _ => vec![widened(&surt::implied(&seed.url), reach)],
        };
        self.uses_seeds |= uses_seeds;

        let mut gaps = Vec::from_iter(self.seeds.gap(uses_seeds));
        let sign = self.sign_of_directives(view, action)?;
        let mut own = Vec::new();
        match self.own_lines(view, reach, action) {
            Ok(lines) => own = lines,
            Err(Failure::Gap(gap)) => gaps.push(gap),
            Err(fault) => return Err(fault),
        }
        if is_negated && !gaps.is_empty() {
            return Err(gaps.swap_remove(0).into());
        }
        // The lines are made as they are needed, since there can be a million seeds.
        let seeds = self.seeds;
        let among_seeds = |line| among_seeds(line, uses_seeds.then_some(&of_seed), sign);
        let lines = || seeds.lines.iter().filter_map(among_seeds).chain(own.iter().cloned());
        let listed = || lines().flat_map(|line| line.prefixes);
        let mut added = Vec::new();
        if uses_seeds && !self.seeds.added.is_empty() {
            let listed = PrefixSet::new(listed());
            for (spelling, seed) in &self.seeds.added {
                for prefix in
                    of_seed(seed).into_iter().filter(|prefix| listed.prefix_of(prefix).is_none())
                {
                    self.builder.widening_seeds.insert(spelling.clone());
                    added.push(prefix);
                }
            }
        }
        let by_referrer = checks_referrer
            .then(|| self.referrer_in(PrefixSet::new(listed().chain(added.clone()))));

        if is_negated {
            let searches = listed().chain(added).flat_map(|prefix| surt::searches(&prefix, false));
            let none_of = searches.map(|search| self.builder.matches(&search)).chain(by_referrer);
            let conditions: Vec<_> = none_of.map(|condition| !condition).collect();
            let opinion = self.add_bean(view, "", action, [conditions]);
            opinion.needs(by_referrer.map(|_| Field::Referrer));
            return Ok(());
        }
        for Line { entry, prefixes, role } in lines() {
            let cases = self.cases_of(&prefixes);
            let place = Place::at(entry.file, entry.offset);
            let opinion = self.add(view.bean, place, entry.text, action, cases);
            opinion.role =
                if checks_referrer && role == Role::Plain { Role::FeedsReferrers } else { role };
        }
        if !added.is_empty() {
            let cases = self.cases_of(&added);
            self.add_bean(view, "", action, cases).role = Role::AddedSeeds;
        }
        if let Some(condition) = by_referrer {
            self.add_bean(view, " alsoCheckVia", action, [vec![condition]]).details().gap =
                Some(Gap::Field(Field::Referrer));
        }
        for gap in gaps {
            self.add_unknown_bean(view, action, gap);
        }
        Ok(())
    }

    fn cases_of(&mut self, prefixes: &[String]) -> Vec<Vec<Condition>> {
        let conditions = |prefix: &String| {
            surt::searches(prefix, true).iter().map(|search| self.builder.matches(search)).collect()
        };
        prefixes.iter().map(conditions).collect()
    }

    /// The sign of the lines among the seeds that a rule reads: `+` if it accepts, or else `-`.
    fn sign_of_directives(&mut self, view: &View<'b>, action: Verdict) -> Evaluated<char> {
        // Heritrix reads the seeds before any sheet can change the rule's decision.
        let plain = View::new(view.beans, view.bean, &view.path);
        let rejects = match view.overlay.contains_key("decision") {
            true => plain.choice("decision", &DECISIONS, self.builder)? == Some("REJECT"),
            false => action == Verdict::Exclude,
        };
        if !rejects {
            return Ok('+');
        }
        for SeedLine { entry, .. } in &self.seeds.lines {
            if let Some(text) = entry.text.strip_prefix('-').filter(|text| !text.is_empty()) {
                lints::without_slash(entry, &surt::of_directive(text), self.builder);
            }
        }
        Ok('-')
    }

    fn own_lines(
        &mut self,
        view: &View<'b>,
        reach: Reach,
        action: Verdict,
    ) -> Evaluated<Vec<Line>> {
        // The two names set one field.
        let name =
            if view.get("surtsSourceFile").is_some() { "surtsSourceFile" } else { "surtsSource" };
        let mut lines = Vec::new();
        for entry in entries::of_property(view, name, self.builder)? {
            let Some(prefix) = lints::checked_prefix(
                &entry,
                action == Verdict::Exclude && reach == Reach::Prefix,
                self.builder,
            ) else {
                continue;
            };
            lines.push(Line { entry, prefixes: vec![prefix], role: Role::Plain });
        }
        if matches!(reach, Reach::Prefix | Reach::WithAndWithoutWww) {
            return Ok(lines);
        }
        let widened = |prefix: &str, reach| match reach {
            Reach::RegisteredDomain if !netarchive::widens_in_file(prefix) => prefix.to_owned(),
            _ => widened(prefix, reach),
        };
        // Heritrix drops each prefix that a shorter one covers, and only then widens the rest.
        let kept = PrefixSet::new(lines.iter().map(|line| line.prefixes[0].clone()));
        let mut hiding = foldhash::HashSet::default();
        for line in &mut lines {
            let shortest = kept.prefix_of(&line.prefixes[0]).unwrap_or_default();
            if widened(shortest, reach) != widened(&line.prefixes[0], reach) {
                hiding.insert(shortest);
                line.prefixes.clear();
            }
        }
        for line in lines.iter_mut().filter(|line| !line.prefixes.is_empty()) {
            if hiding.contains(&*line.prefixes[0]) {
                line.role = Role::HidesOthers;
            }
            let wide = widened(&line.prefixes[0], reach);
            // NetarchiveSuite's rule adds the domain, and keeps the prefix itself.
            line.prefixes.retain(|own| reach == Reach::RegisteredDomain && !own.starts_with(&wide));
            line.prefixes.push(wide);
        }
        Ok(lines)
    }
}

/// A seed if the rule makes prefixes of those, or a line with its sign.
fn among_seeds(
    line: &SeedLine,
    of_seed: Option<&impl Fn(&Seed) -> Vec<String>>,
    sign: char,
) -> Option<Line> {
    let (prefixes, role) = match (&line.seed, line.entry.text.strip_prefix(sign)) {
        (Some(seed), _) => (of_seed?(seed), Role::Seed),
        // No rule widens a directive to its host or domain.
        (None, Some(text)) if !text.is_empty() => (vec![surt::of_directive(text)], Role::Plain),
        _ => return None,
    };
    Some(Line { entry: line.entry.clone(), prefixes, role })
}

fn widened(prefix: &str, reach: Reach) -> String {
    match reach {
        Reach::Prefix | Reach::WithAndWithoutWww => prefix.to_owned(),
        Reach::Host => surt::of_host(prefix),
        Reach::Domain => surt::of_domain(prefix),
        Reach::RegisteredDomain => netarchive::of_registered_domain(prefix),
    }
}
