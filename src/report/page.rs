//! A report as sections and tables, which text, Markdown and HTML each lay out in their own way.

use super::units;

/// In a brief report, a table stops before it passes so many lines, unless it would have too few rows.
const BRIEF_LINES: usize = 30;
const LEAST_ROWS: usize = 3;

/// How much a report shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    /// A screen or two.
    Brief,
    Long,
    /// More than anyone reads, since a browser can search it.
    Searchable,
    Whole,
}

impl Length {
    /// The most rows of a list of rules, hosts or groups.
    pub fn most_rows(self) -> usize {
        match self {
            Length::Brief | Length::Long => 1000,
            Length::Searchable => 20_000,
            Length::Whole => usize::MAX,
        }
    }
}

pub(super) struct Page {
    pub title: String,
    /// The answer in a few sentences.
    pub summary: Vec<String>,
    /// What needs action comes first.
    pub sections: Vec<Section>,
}

#[derive(Default)]
pub(super) struct Section {
    pub heading: String,
    pub needs_action: bool,
    /// Whether a brief report has it as it is.
    pub stays_whole: bool,
    /// How many rows there would be, if it was made with only the first.
    pub all_rows: usize,
    pub text: Vec<String>,
    pub columns: Vec<&'static str>,
    pub rows: Vec<Row>,
    /// A section with bars is a chart, which only HTML shows.
    pub bars: Vec<Bar>,
}

pub(super) struct Row {
    pub cells: Vec<Cell>,
    /// The evidence: a label and a value each.
    pub details: Vec<(&'static str, String)>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Words,
    /// A pattern, URL or other text of the user's.
    Code,
    /// With the value to sort by.
    Number(f64),
}

#[cfg_attr(not(feature = "html"), expect(dead_code, reason = "only HTML draws charts"))]
pub(super) struct Bar {
    pub label: String,
    pub value: f64,
    pub text: String,
    /// A verdict, for its colour; for a flow, the verdicts before and after.
    pub tones: [&'static str; 2],
}

impl Section {
    pub fn text(heading: impl Into<String>, text: impl IntoIterator<Item = String>) -> Section {
        Section { heading: heading.into(), text: text.into_iter().collect(), ..Section::default() }
    }

    /// Columns that are empty in every row are left out.
    pub fn table(
        heading: impl Into<String>,
        columns: &[&'static str],
        rows: impl IntoIterator<Item = Row>,
    ) -> Section {
        let (mut rows, mut columns): (Vec<_>, _) = (rows.into_iter().collect(), columns.to_vec());
        for at in (0..columns.len()).rev() {
            if rows.iter().all(|row| row.cells[at].text.is_empty()) {
                columns.remove(at);
                rows.iter_mut().for_each(|row| drop(row.cells.remove(at)));
            }
        }
        Section { heading: heading.into(), columns, rows, ..Section::default() }
    }

    pub fn chart(heading: &str, bars: impl IntoIterator<Item = Bar>) -> Section {
        Section {
            heading: heading.to_owned(),
            bars: bars.into_iter().filter(|bar| bar.value > 0.0).collect(),
            ..Section::default()
        }
    }

    pub fn urgent(self) -> Section {
        Section { needs_action: true, ..self }
    }

    /// Adds a remark to a table, if it has rows.
    pub fn remark(mut self, text: impl Into<String>) -> Section {
        if !self.rows.is_empty() {
            self.text.push(text.into());
        }
        self
    }

    /// Says so if the table shows only `most` of `all` things.
    pub fn cut_from(self, all: usize, most: usize, noun: &str) -> Section {
        if all <= most {
            return self;
        }
        self.remark(format!(
            "These are {most} of {}; --format json lists all.",
            units::counted(all as u64, noun)
        ))
    }

    pub fn whole(self) -> Section {
        Section { stays_whole: true, ..self }
    }

    /// Says that the rows are the first of so many, all of which `--all` shows.
    pub fn first_of(self, all_rows: usize) -> Section {
        Section { all_rows, ..self }
    }

    /// Cuts the table to the length, and says so if any rows are left out.
    pub fn shorten(&mut self, length: Length) {
        let all = self.all_rows.max(self.rows.len());
        if length == Length::Brief && !self.stays_whole {
            let mut lines = 0;
            let fitting = self.rows.iter().take_while(|row| {
                lines += 1 + row.details.len();
                lines <= BRIEF_LINES
            });
            let fitting = fitting.count();
            self.rows.truncate(fitting.max(LEAST_ROWS));
        }
        if self.rows.len() < all {
            let [shown, all] = [self.rows.len(), all].map(|rows| units::count(rows as u64));
            self.text.push(format!("These are {shown} of {all}; --all shows the rest."));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.rows.is_empty() && self.bars.is_empty()
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row.cells[column].kind, Kind::Number(_)))
    }
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = Cell>) -> Row {
        Row { cells: cells.into_iter().collect(), details: Vec::new() }
    }

    pub fn with<T: ToString>(
        mut self,
        label: &'static str,
        values: impl IntoIterator<Item = T>,
    ) -> Row {
        self.details.extend(
            values
                .into_iter()
                .map(|value| (label, value.to_string()))
                .filter(|(_, value)| !value.is_empty()),
        );
        self
    }
}

impl Cell {
    pub fn words(text: impl ToString) -> Cell {
        Cell { text: text.to_string(), kind: Kind::Words }
    }

    pub fn code(text: impl ToString) -> Cell {
        Cell { text: text.to_string(), kind: Kind::Code }
    }

    pub fn id(id: Option<u32>) -> Cell {
        Cell {
            text: id.map_or("-".to_owned(), |id| id.to_string()),
            kind: Kind::Number(id.unwrap_or(0).into()),
        }
    }

    pub fn count(number: u64) -> Cell {
        Cell { text: units::count(number), kind: Kind::Number(number as f64) }
    }

    pub fn bytes(number: Option<u64>) -> Cell {
        Cell {
            text: number.map(units::bytes).unwrap_or_default(),
            kind: Kind::Number(number.unwrap_or(0) as f64),
        }
    }

    pub fn duration(seconds: f64) -> Cell {
        Cell { text: units::duration(seconds), kind: Kind::Number(seconds) }
    }

    pub fn share(part: u64, whole: u64) -> Cell {
        Cell {
            text: units::share(part, whole),
            kind: Kind::Number(part as f64 / whole.max(1) as f64),
        }
    }
}
