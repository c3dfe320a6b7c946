//! Readers of the values that several flags take.

use wherewhen_shared::schedule::{Zone, instant};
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
