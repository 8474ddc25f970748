//! Option values: the names of the library's enums, and numbers with units.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use crawlsieve::{Column, Dialect};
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

/// One value to clap, which would take a `Vec` for an option that is repeated.
pub type Columns = Box<[Column]>;

/// `all`, or names with commas between them.
pub fn columns(text: &str) -> Result<Columns, String> {
    if text == "all" {
        return Ok(Column::ALL.into());
    }
    let column = |name: &str| {
        Column::from_name(&name.trim().replace('-', "_")).ok_or_else(|| {
            let names = Vec::from_iter(Column::ALL.iter().map(|column| column.name()));
            format!("there is no column {name}: expected all, or some of {}", names.join(", "))
        })
    };
    text.split(',').map(column).collect()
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

/// `15%`, `150%` or `0.15`.
pub fn growth(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').and_then(number).map(|percent| percent / 100.0);
    percent.or(share(text).ok()).ok_or("expected a share such as 15% or 0.15")
}

/// A number with a unit of bits or bytes, in bytes.
fn amount_of_data(text: &str) -> Option<f64> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let power = "kmgtp".find(unit.chars().next()?.to_ascii_lowercase()).map_or(0, |at| at + 1);
    let (base, unit) = unit[power.min(1)..]
        .strip_prefix('i')
        .map_or((1000f64, &unit[power.min(1)..]), |unit| (1024.0, unit));
    let bytes = match unit {
        "bit" | "Bit" | "bits" | "b" | "bps" => 0.125,
        "B" | "Bps" | "byte" | "bytes" => 1.0,
        _ => return None,
    };
    Some(number(amount)? * base.powi(power as i32) * bytes).filter(|&bytes| bytes > 0.0)
}

/// `1Gbit`, `100Mbps`, `50MB/s`.
pub fn bytes_a_second(text: &str) -> Result<f64, &'static str> {
    amount_of_data(text.trim_end_matches("/s")).ok_or("expected a rate such as 1Gbit or 50MB")
}

/// `90TB`, `90tb` or `500GiB`. Nobody measures storage in bits.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let size = text.strip_suffix(['b', 'B']).and_then(|text| amount_of_data(&format!("{text}B")));
    size.map(|bytes| bytes.round() as u64).ok_or("expected a size such as 90TB or 500GiB")
}

/// `KEY=VALUE`, where the value may be empty.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    parts
        .map(|(key, value)| (key.trim().to_owned(), value.to_owned()))
        .ok_or("expected a name, = and a value")
}
