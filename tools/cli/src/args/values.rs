//! Readers of the values that several flags take.

use wherewhen_shared::schedule::{self, Zone, instant};
use wherewhen_shared::text::names;

pub fn namespace(text: &str) -> Result<String, &'static str> {
    names::namespace(text).map(|()| text.to_owned())
}

pub fn time(text: &str) -> Result<i64, String> {
    instant::parse_in(text, &Zone::named("UTC")?)
}

pub fn zone(name: &str) -> Result<&'static str, String> {
    Zone::named(name).map(|zone| zone.name())
}

pub fn object_name(text: &str) -> Result<String, &'static str> {
    names::object_name(text).map(|()| text.to_owned())
}

pub fn reason(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("say why, as \"checkout is down\"") } else { Ok(text.to_owned()) }
}

pub fn duration(text: &str) -> Result<i64, String> {
    schedule::duration::parse(text, 60).map_err(|problem| problem.to_string())
}

pub fn price(text: &str) -> Result<f64, &'static str> {
    let price = text.parse().ok().filter(|price: &f64| price.is_finite() && *price >= 0.0);
    price.ok_or("give a number with no currency sign, such as 0.035")
}
