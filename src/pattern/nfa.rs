//! Regular expressions to Thompson NFAs over the bytes of a valid URL.
//!
//! The URL is known to be UTF-8, so a class with every non-ASCII character needs no decoding.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use regex_automata::MatchKind;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{BuildError, Builder, NFA, Transition};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;

use crate::pattern::{Class, Expr};

type Built = Result<StateID, Box<BuildError>>;
/// Sorted, inclusive ranges of bytes.
pub(crate) type Bytes = Vec<(u8, u8)>;

/// How many leading steps atoms may share; it bounds the recursion.
const MAX_SHARED_STEPS: usize = 200;
/// The most bytes of states for one pattern. It is regex-automata's own default.
const DFA_CACHE_BYTES: usize = 2 << 20;
const WITHIN_LIMITS: &str = "the limits on rules keep an NFA's states countable";

/// An NFA that, run from the start of a URL, reaches its match state if the search succeeds.
pub(crate) fn search_nfa(expr: &Expr) -> NFA {
    let mut compiler = Compiler::default();
    let mut build = || -> Result<NFA, Box<BuildError>> {
        let accept = compiler.accept()?;
        let mut start = compiler.expr(expr, accept)?;
        if expr.items().first() != Some(&Expr::Start) {
            start = compiler.expr(&Expr::any().star(), start)?;
        }
        Ok(compiler.builder.build(start, start)?)
    };
    build().expect(WITHIN_LIMITS)
}

/// A lazy DFA for a regular search, to be run anchored at the start of the URL.
pub(crate) fn lazy_dfa(expr: &Expr) -> DFA {
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .cache_capacity(DFA_CACHE_BYTES)
        .skip_cache_capacity_check(true);
    let built = DFA::builder().configure(config).build_from_nfa(search_nfa(expr));
    built.expect("an NFA without word boundaries always makes a lazy DFA")
}

/// One NFA with a pattern for each atom, and the distinct sets of bytes that it tells apart.
///
/// It reads lines, so the end of the URL may come after a carriage return.
pub(crate) fn shared_nfa<'e>(atoms: impl Iterator<Item = &'e Expr>) -> (NFA, HashSet<Bytes>) {
    let mut compiler = Compiler { lines: true, ..Compiler::default() };
    let build = || -> Result<NFA, Box<BuildError>> {
        let mut cursors = Vec::new();
        for atom in atoms {
            cursors.push(Cursor { items: atom.items(), offset: 0, accept: compiler.accept()? });
        }
        let start = compiler.trie(cursors, 0)?;
        Ok(compiler.builder.build(start, start)?)
    };
    (build().expect(WITHIN_LIMITS), compiler.byte_sets)
}

/// What is left of an atom.
#[derive(Clone, Copy)]
struct Cursor<'e> {
    items: &'e [Expr],
    /// Into the text that `items` starts with.
    offset: usize,
    accept: StateID,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step<'e> {
    Byte(u8, bool),
    Item(&'e Expr),
}

impl<'e> Iterator for Cursor<'e> {
    type Item = Step<'e>;

    fn next(&mut self) -> Option<Step<'e>> {
        let (item, rest) = self.items.split_first()?;
        let Expr::Text { text, fold } = item else {
            self.items = rest;
            return Some(Step::Item(item));
        };
        let Some(&byte) = text.as_bytes().get(self.offset) else {
            self.items = rest;
            self.offset = 0;
            return self.next();
        };
        self.offset += 1;
        Some(Step::Byte(byte, *fold && byte.is_ascii_lowercase()))
    }
}

/// Builds back to front: each method takes the state that follows and returns the state to enter.
#[derive(Default)]
struct Compiler {
    builder: Builder,
    lines: bool,
    byte_sets: HashSet<Bytes>,
    encodings: HashMap<Class, std::rc::Rc<Expr>>,
}

impl Compiler {
    fn accept(&mut self) -> Built {
        self.builder.start_pattern()?;
        let accept = self.builder.add_match()?;
        self.builder.finish_pattern(accept)?;
        Ok(accept)
    }

    /// Atoms that start alike share their states, which keeps the DFA's state sets small.
    fn trie(&mut self, cursors: Vec<Cursor>, depth: usize) -> Built {
        let mut branches = Vec::new();
        if cursors.len() == 1 || depth == MAX_SHARED_STEPS {
            for cursor in cursors {
                let steps: Vec<_> = cursor.collect();
                branches.push(
                    steps.iter().try_rfold(cursor.accept, |next, &step| self.step(step, next))?,
                );
            }
        } else {
            let mut groups = IndexMap::<Step, Vec<Cursor>, foldhash::fast::FixedState>::default();
            for mut cursor in cursors {
                match cursor.next() {
                    Some(step) => groups.entry(step).or_default().push(cursor),
                    None => branches.push(cursor.accept),
                }
            }
            for (step, group) in groups {
                let next = self.trie(group, depth + 1)?;
                branches.push(self.step(step, next)?);
            }
        }
        self.union(branches)
    }

    fn step(&mut self, step: Step, next: StateID) -> Built {
        match step {
            Step::Item(item) => self.expr(item, next),
            Step::Byte(byte, _) if byte.is_ascii_control() => self.union(Vec::new()),
            Step::Byte(byte, false) => self.bytes(&[(byte, byte)], next),
            Step::Byte(byte, true) => self.bytes(&[(byte ^ 0x20, byte ^ 0x20), (byte, byte)], next),
        }
    }

    fn expr(&mut self, expr: &Expr, next: StateID) -> Built {
        match expr {
            Expr::Text { text, fold } => text.bytes().try_rfold(next, |next, byte| {
                self.step(Step::Byte(byte, *fold && byte.is_ascii_lowercase()), next)
            }),
            Expr::Byte(class) => self.bytes(&printable(class, 0xff), next),
            Expr::Class(class) => self.character(class, next),
            Expr::Start => Ok(self.builder.add_look(next, Look::Start)?),
            Expr::End => {
                let end = self.builder.add_look(next, Look::End)?;
                if !self.lines {
                    return Ok(end);
                }
                let carriage_return = self.bytes(&[(b'\r', b'\r')], end)?;
                self.union(vec![end, carriage_return])
            }
            Expr::Concat(items) => items.iter().try_rfold(next, |next, item| self.expr(item, next)),
            Expr::Alt(branches) => {
                let branches = branches.iter().map(|branch| self.expr(branch, next));
                let branches = branches.collect::<Result<_, _>>()?;
                self.union(branches)
            }
            Expr::Repeat { body, min, max, .. } => self.repeat(body, *min, *max, next),
            Expr::Group(_, body) => self.expr(body, next),
            _ => unreachable!("only regular stand-ins are compiled"),
        }
    }

    fn repeat(&mut self, body: &Expr, min: u32, max: Option<u32>, next: StateID) -> Built {
        let (rest, copies) = match max {
            Some(max) => {
                let optional = (min..max).try_fold(next, |more, _| {
                    let once_more = self.expr(body, more)?;
                    self.union(vec![once_more, next])
                })?;
                (optional, min)
            }
            None => {
                let again = self.builder.add_union(vec![next])?;
                match body {
                    Expr::Class(class) if class.has_all_non_ascii() => {
                        let bytes = [printable(class, 0x7f), vec![(0x80, 0xff)]].concat();
                        let once_more = self.bytes(&bytes, again)?;
                        self.builder.patch(again, once_more)?;
                        (again, min)
                    }
                    // The loop is also the last required round. A copy would double at each nested `+`.
                    _ => {
                        let once_more = self.expr(body, again)?;
                        self.builder.patch(again, once_more)?;
                        min.checked_sub(1).map_or((again, 0), |copies| (once_more, copies))
                    }
                }
            }
        };
        (0..copies).try_fold(rest, |next, _| self.expr(body, next))
    }

    fn character(&mut self, class: &Class, next: StateID) -> Built {
        if class.0.is_ascii() {
            self.bytes(&printable(class, 0x7f), next)
        } else if class.has_all_non_ascii() {
            // Nothing else starts with a continuation byte, so no match can stop short.
            let rest = self.builder.add_union(vec![next])?;
            let continuation = self.bytes(&[(0x80, 0xbf)], rest)?;
            self.builder.patch(rest, continuation)?;
            let branches =
                [self.bytes(&printable(class, 0x7f), next)?, self.bytes(&[(0xc0, 0xff)], rest)?];
            self.union(branches.to_vec())
        } else {
            let encoding =
                self.encodings.entry(class.clone()).or_insert_with(|| class.utf8().into());
            let encoding = encoding.clone();
            self.expr(&encoding, next)
        }
    }

    fn bytes(&mut self, ranges: &[(u8, u8)], next: StateID) -> Built {
        if self.lines && !self.byte_sets.contains(ranges) {
            self.byte_sets.insert(ranges.to_vec());
        }
        let transition = |&(start, end): &(u8, u8)| Transition { start, end, next };
        Ok(match ranges {
            [] => self.builder.add_fail()?,
            [range] => self.builder.add_range(transition(range))?,
            _ => self.builder.add_sparse(ranges.iter().map(transition).collect())?,
        })
    }

    fn union(&mut self, branches: Vec<StateID>) -> Built {
        Ok(match branches[..] {
            [] => self.builder.add_fail()?,
            [only] => only,
            _ => self.builder.add_union(branches)?,
        })
    }
}

/// The members of a class up to `top`, as bytes, without control characters.
fn printable(class: &Class, top: u8) -> Bytes {
    let pieces = class.ranges().flat_map(|(low, high)| {
        [(0x20, 0x7e), (0x80, u32::from(top))]
            .map(|(least, most)| (u32::from(low).max(least), u32::from(high).min(most)))
    });
    pieces.filter(|(low, high)| low <= high).map(|(low, high)| (low as u8, high as u8)).collect()
}
