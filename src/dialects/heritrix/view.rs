//! A bean as some URLs see it, with any sheets laid on, and its settings as text, switches and numbers.

use super::failure::{Evaluated, Failure};
use super::spring::{Bean, Beans, Place, Value, filled, filled_items};
use crate::dialects::gap::Gap;
use crate::dialects::load::Builder;

/// The values that sheets give to a bean's properties, by their names.
pub(super) type Overlay<'b> = std::collections::BTreeMap<&'b str, &'b Value>;

#[derive(Clone)]
pub(super) struct View<'b> {
    pub beans: &'b Beans,
    pub bean: &'b Bean,
    /// How `--set` reaches it, such as `scope.rules[2]`.
    pub path: String,
    pub overlay: Overlay<'b>,
}

/// A text with its placeholders filled.
pub(super) struct Text<'b> {
    pub text: String,
    /// Its element.
    pub place: &'b Place,
    /// Where the text itself starts.
    pub offset: usize,
}

impl<'b> View<'b> {
    pub fn new(beans: &'b Beans, bean: &'b Bean, path: &str) -> View<'b> {
        View { beans, bean, path: path.to_owned(), overlay: Overlay::new() }
    }

    pub fn get(&self, name: &str) -> Option<&'b Value> {
        let laid = self.overlay.get(name).map(|value| self.beans.resolved(value));
        laid.or_else(|| self.beans.property(self.bean, name))
    }

    pub fn items(&self, name: &str) -> &'b [Value] {
        self.get(name).map_or(&[], Value::items)
    }

    /// The bean that a property holds.
    pub fn inner(&self, name: &str) -> Option<View<'b>> {
        let bean = self.beans.bean(self.get(name)?)?;
        Some(View::new(self.beans, bean, &format!("{}.{name}", self.path)))
    }

    /// The texts that one item of a list stands for: a placeholder can give several, or none.
    pub fn texts_of(&self, item: &'b Value, builder: &mut Builder) -> Evaluated<Vec<Text<'b>>> {
        let (texts, place, offset) = match self.beans.resolved(item) {
            Value::Items(written, place) => {
                (filled_items(written, place, self.beans, builder)?, place, place.span.start)
            }
            Value::Text(written, place, offset) => {
                let text = filled(written, place, self.beans, builder)?;
                let is_left_out = text.trim().is_empty() && text != *written;
                (Vec::from_iter((!is_left_out).then_some(text)), place, *offset)
            }
            other => return Err(self.no_text(other, builder)),
        };
        Ok(texts.into_iter().map(|text| Text { text, place, offset }).collect())
    }

    /// The texts of a list.
    pub fn texts(&self, name: &str, builder: &mut Builder) -> Evaluated<Vec<Text<'b>>> {
        let mut texts = Vec::new();
        for item in self.items(name) {
            texts.extend(self.texts_of(item, builder)?);
        }
        Ok(texts)
    }

    pub fn text(&self, name: &str, builder: &mut Builder) -> Evaluated<Option<Text<'b>>> {
        match self.get(name) {
            None => Ok(None),
            Some(Value::Text(text, place, offset)) => Ok(Some(Text {
                text: filled(text, place, self.beans, builder)?,
                place,
                offset: *offset,
            })),
            Some(other) => Err(self.no_text(other, builder)),
        }
    }

    fn no_text(&self, value: &Value, builder: &mut Builder) -> Failure {
        match value {
            Value::Ref(name, place) => missing_bean(name, place, self.beans, builder).into(),
            _ => Gap::Other("a setting that should be text is not".to_owned()).into(),
        }
    }

    /// A setting that `parse` can read. Spring refuses any other, and then it is `expected` that would do.
    fn parsed<T>(
        &self,
        name: &str,
        expected: &str,
        builder: &mut Builder,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Evaluated<Option<T>> {
        let Some(Text { text, place, offset }) = self.text(name, builder)? else { return Ok(None) };
        parse(text.trim()).map(Some).ok_or_else(|| {
            let why = format!("the value of {name} is not {expected}");
            builder.unloadable(place.file.source(offset), &why, &format!("write {expected}"));
            Gap::Setting(format!("{}.{name}", self.path)).into()
        })
    }

    pub fn switch(&self, name: &str, default: bool, builder: &mut Builder) -> Evaluated<bool> {
        let parse = |text: &str| match &*text.to_lowercase() {
            "true" | "on" | "yes" | "1" => Some(true),
            "false" | "off" | "no" | "0" => Some(false),
            _ => None,
        };
        Ok(self.parsed(name, "true or false", builder, parse)?.unwrap_or(default))
    }

    pub fn number(&self, name: &str, default: i32, builder: &mut Builder) -> Evaluated<i32> {
        let parse = |text: &str| {
            let digits: String = text.split_whitespace().collect();
            match ["0x", "0X", "#"].into_iter().find_map(|mark| digits.strip_prefix(mark)) {
                Some(hex) => i32::from_str_radix(hex, 16).ok(),
                None => digits.parse().ok(),
            }
        };
        Ok(self.parsed(name, "a whole number", builder, parse)?.unwrap_or(default))
    }

    /// One of a Java enum's names. Another letter case is understood here, but not by Heritrix.
    pub fn choice(
        &self,
        name: &str,
        choices: &[&'static str],
        builder: &mut Builder,
    ) -> Evaluated<Option<&'static str>> {
        let expected = format!("one of {}", choices.join(", "));
        let find = |text: &str| choices.iter().copied().find(|choice| *choice == text);
        self.parsed(name, &expected, builder, find).or_else(|failure| {
            let text = self.text(name, builder)?.map(|found| found.text.trim().to_uppercase());
            text.and_then(|text| find(&text)).map(Some).ok_or(failure)
        })
    }
}

/// The gap that a reference to nothing leaves.
pub(super) fn missing_bean(name: &str, place: &Place, beans: &Beans, builder: &mut Builder) -> Gap {
    if !beans.is_incomplete && !name.contains('{') {
        let why = format!("the bean {name} is not defined");
        builder.unloadable(place.source(), &why, "define it, or mend its name");
    }
    Gap::Other(format!("the bean {name} is missing"))
}
