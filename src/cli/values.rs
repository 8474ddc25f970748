//! Option values: the names of the library's enums, and numbers with units.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use crawlsieve::Dialect;
use strum::{EnumMessage, VariantArray};

/// An enum whose values have names, and whose documentation is their help.
pub trait Named: VariantArray + EnumMessage + Copy + PartialEq + Send + Sync {
    fn name(self) -> &'static str {
        self.get_serializations().last().expect("every value has a name, after any aliases")
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|value| value.get_serializations().contains(&name))
    }
}

impl<T: VariantArray + EnumMessage + Copy + PartialEq + Send + Sync> Named for T {}

/// Takes the name of any value but those `left_out`.
pub fn one_of<T: Named>(left_out: &[T]) -> impl TypedValueParser<Value = T> + use<T> {
    let values = T::VARIANTS.iter().filter(|value| !left_out.contains(value)).map(|&value| {
        let aliases =
            value.get_serializations().iter().copied().filter(|&alias| alias != value.name());
        let help = value.get_documentation().unwrap_or_default();
        PossibleValue::new(value.name()).aliases(aliases).help(help.trim_end_matches('.'))
    });
    PossibleValuesParser::new(values).map(|name| T::from_name(&name).expect("clap has checked it"))
}

pub fn dialect() -> impl TypedValueParser<Value = Dialect> {
    one_of(&[Dialect::Custom])
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0)
}

/// `1%` or `0.01`.
pub fn share(text: &str) -> Result<f64, &'static str> {
    match text.strip_suffix('%') {
        Some(percent) => {
            number(percent).map(|percent| percent / 100.0).filter(|&share| share <= 1.0)
        }
        // A bare 1 could mean 1% or all.
        None => number(text).filter(|&share| share < 1.0),
    }
    .ok_or("expected a share such as 1% or 0.01")
}

/// `2s`, `500ms`, `1h 30m`, or a number of seconds.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    number(text)
        .or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64()))
        .ok_or("expected a time such as 500ms, 2s, 12h or 30d")
}

/// `1Gbit`, `100Mbps`, `50MB/s`.
pub fn bytes_a_second(text: &str) -> Result<f64, &'static str> {
    let rate = || {
        let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let power = "kmgt".find(unit.chars().next()?.to_ascii_lowercase()).map_or(0, |at| at + 1);
        let (base, unit) = unit[power.min(1)..]
            .strip_prefix('i')
            .map_or((1000f64, &unit[power.min(1)..]), |unit| (1024.0, unit));
        let bytes = match unit.trim_end_matches("/s") {
            "bit" | "Bit" | "bits" | "b" | "bps" => 0.125,
            "B" | "Bps" | "byte" | "bytes" => 1.0,
            _ => return None,
        };
        Some(number(amount)? * base.powi(power as i32) * bytes).filter(|&rate| rate > 0.0)
    };
    rate().ok_or("expected a rate such as 1Gbit or 50MB")
}

/// `KEY=VALUE`, where the value may be empty.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    parts
        .map(|(key, value)| (key.trim().to_owned(), value.to_owned()))
        .ok_or("expected a name, = and a value")
}
