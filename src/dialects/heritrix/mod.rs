//! The scope of a Heritrix job, where the last rule with an opinion decides.
//!
//! [`spring`] makes the beans of the job's files, [`seeds`] reads its seeds, and [`scope`] turns each
//! decide rule into clauses, by what [`classes`] knows of its class.

mod classes;
mod entries;
mod failure;
mod identity;
mod lints;
mod netarchive;
mod pace;
mod questions;
mod scope;
mod seeds;
mod spring;
mod surt;
mod view;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use self::classes::Class;
use self::questions::IsListedSeed;
use self::seeds::Seeds;
use self::spring::{Beans, Value};
pub(crate) use self::surt::usable as spelt_by_heritrix;
use super::load::{
    Builder, Draft, Evidence, FirstLines, Notation, Politeness, RuleFile, RuleSystem, Syntax,
};
use crate::error::Result;
use crate::pattern::Expr;
use crate::policy::{Cause, Decision, Order, Verdict};

/// A job's `crawler-beans.cxml`.
pub(super) struct Job;

impl RuleSystem for Job {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        Class::check_treatments(builder.options)?;
        builder.conventions.notation = Notation::HeritrixBean;
        builder.conventions.lints = lints::OF_RULES;
        builder.order = Order::LastWins;
        builder.normalize_with(surt::AsScoped)?;
        let beans = Beans::load(file, builder)?;
        let Some((name, root)) = scope_of(&beans) else {
            return Err(file.whole_error(
                "there is no bean named `scope`: pass the crawler-beans.cxml that imports this file",
            ));
        };
        lints::unused_treatments(&beans, file, builder);
        let seeds = Seeds::load(&beans, builder)?;
        if !seeds.listed.is_empty() && !seeds.are_rechecked {
            let name = format!("listed seed {}", identity::hash(&seeds.listed.urls()));
            let is_listed = builder.is_true(&name, Arc::new(IsListedSeed(seeds.listed.clone())));
            // The question already asks for no hops. Said again as a pattern, it is known to proofs.
            let has_no_hops = builder.hop_path(Expr::empty().whole());
            builder.clause(
                [is_listed, has_no_hops],
                Decision::built_in(Verdict::Include, Cause::Seed),
            );
        }
        let scope = scope::load(root, name, &beans, &seeds, builder)?;
        builder.conventions.stated_pace = Some(pace::stated(&beans, builder));
        builder.end_stage(Verdict::Exclude);
        lints::unused(&beans, name, &scope.sheets, builder);
        builder.premises.follows_seed_redirects |=
            scope.uses_seeds && seeds.redirects_add_seeds && !seeds.listed.is_empty();
        if scope.uses_seeds && !seeds.redirects_add_seeds {
            // No clause shows it, and a job that follows redirects is not equivalent.
            builder.caveats.unread.push("seedsRedirectNewSeeds".to_owned());
        }
        builder.seeds.push(seeds.listed.clone());
        Ok(())
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Name => file.base_name().contains(".cxml"),
            Evidence::Keywords => {
                FirstLines::of(file).first().starts_with('<') && file.text.contains("<beans")
            }
            _ => false,
        }
    }

    fn file_in(&self, folder: &Path) -> Option<PathBuf> {
        job_file(folder)
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Heritrix)
    }
}

/// The main file of a job's folder, or of a launch's; `None` if the folder is neither.
pub(crate) fn job_file(folder: &Path) -> Option<PathBuf> {
    let names = ["crawler-beans.cxml", "profile-crawler-beans.cxml"];
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// The decide rule that new URLs must pass, and its name.
///
/// Unless the scoper is given one, Spring takes the primary rule, or the only one, or the one named `scope`.
fn scope_of(beans: &Beans) -> Option<(&str, &Value)> {
    let scopers: Vec<_> = beans.of_class("CandidateScoper").collect();
    let given = match scopers[..] {
        [(_, scoper)] => scoper.properties.get("scope"),
        _ => None,
    };
    let is_rule =
        |class: &str| class.ends_with("DecideRule") || class.ends_with("DecideRuleSequence");
    let rules: Vec<_> = beans.of_class("").filter(|(_, bean)| is_rule(&bean.class)).collect();
    // A file of rules that is only imported has one rule too, but nothing that would ask it.
    let is_whole_job = !scopers.is_empty() || beans.of_class("SeedModule").next().is_some();
    let name = match (given, rules.iter().find(|(_, bean)| bean.is_primary), &rules[..]) {
        (Some(Value::Ref(name, _)), ..) => name,
        (_, Some((name, _)), _) => *name,
        (.., [(name, _)]) if is_whole_job && !beans.named.contains_key("scope") => *name,
        _ => "scope",
    };
    beans.named.get_key_value(name).map(|(name, root)| (&**name, root))
}

/// A lone file of SURT prefixes, which get this verdict. Nothing in it tells which that is.
pub(super) struct SurtList(pub Verdict);

impl RuleSystem for SurtList {
    /// Reads it as the source of one `SurtPrefixedDecideRule`.
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        let action = self.0;
        builder.conventions.lints = lints::OF_RULES;
        builder.order = Order::Irrelevant;
        builder.normalize_with(surt::AsScoped)?;
        for entry in entries::of_text(&file.text, &Rc::new(file.clone()), 0, builder) {
            let Some(prefix) = lints::checked_prefix(&entry, action == Verdict::Exclude, builder)
            else {
                continue;
            };
            let searches = surt::searches(&prefix, true);
            let conditions: Vec<_> =
                searches.iter().map(|search| builder.matches(search)).collect();
            let extent = Some(file.line_at(entry.offset).extent);
            let draft = Draft {
                offset: entry.offset,
                text: &entry.text,
                action,
                syntax: Syntax::Other,
                extent,
            };
            let decision = builder.rule(file, draft)?;
            builder.clause(conditions, decision);
        }
        builder.end_stage(if action == Verdict::Include {
            Verdict::Exclude
        } else {
            Verdict::Include
        });
        Ok(())
    }
}
