//! The downscaler's settings on one object, on its Namespace, or in its own flags.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;

use super::spans::Spans;
use crate::args::import::{Dialect, DownscalerArgs};
use crate::commands::import::time::Times;

pub const PREFIX: &str = "downscaler/";
pub const UPTIME: &str = "uptime";
pub const DOWNTIME: &str = "downtime";
pub const UPSCALE_PERIOD: &str = "upscale-period";
pub const DOWNSCALE_PERIOD: &str = "downscale-period";
pub const FORCE_UPTIME: &str = "force-uptime";
pub const FORCE_DOWNTIME: &str = "force-downtime";
pub const EXCLUDE: &str = "exclude";
pub const EXCLUDE_UNTIL: &str = "exclude-until";
pub const ORIGINAL_REPLICAS: &str = "downscaler/original-replicas";
pub const ORIGINAL_PAUSE: &str = "downscaler/original-pause-replicas";

pub const SCHEDULES: [&str; 4] = [UPTIME, DOWNTIME, UPSCALE_PERIOD, DOWNSCALE_PERIOD];
pub const FORCES: [&str; 2] = [FORCE_UPTIME, FORCE_DOWNTIME];

/// Annotations, by their keys without the prefix.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(BTreeMap<String, String>);

/// When a downscaler scales down, and when up. At other times it leaves things as they are.
#[derive(Default)]
pub struct Scaling {
    pub down: Times,
    pub up: Times,
}

impl Scaling {
    pub fn up_during(up: Times) -> Self {
        Self { down: up.complement(), up }
    }

    /// Where both hold, neither dialect does anything.
    pub fn in_periods(down: &Times, up: &Times) -> Result<Self> {
        Ok(Self { down: down.without(up)?, up: up.without(down)? })
    }
}

pub fn replicas_key(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Python => "downtime-replicas",
        Dialect::Go => "downscale-replicas",
    }
}

impl Scope {
    pub fn of(object: &Value) -> Self {
        let all = object.pointer("/metadata/annotations").and_then(Value::as_object).into_iter().flatten();
        let settings = all.filter(|(key, _)| ![ORIGINAL_REPLICAS, ORIGINAL_PAUSE].contains(&key.as_str()));
        // An unquoted `true` or `1` is read for what its author meant.
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Self(
            settings
                .filter_map(|(key, value)| Some((key.strip_prefix(PREFIX)?.to_owned(), text(value))))
                .collect(),
        )
    }

    pub fn of_flags(args: &DownscalerArgs) -> Self {
        let flags = [
            (UPTIME, args.default_uptime.clone()),
            (DOWNTIME, args.default_downtime.clone()),
            (replicas_key(args.dialect), args.downtime_replicas.map(|count| count.to_string())),
        ];
        Self(flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.0.contains_key(*key))
    }

    pub fn spans(&self, key: &str, args: &DownscalerArgs) -> Result<Option<Spans>> {
        self.get(key)
            .map(|text| Spans::parse(text, args).with_context(|| format!("{PREFIX}{key}")))
            .transpose()
    }
}

/// All that applies to one object.
#[derive(Clone, Copy)]
pub struct Scopes<'s> {
    pub object: &'s Scope,
    pub namespace: &'s Scope,
    pub flags: &'s Scope,
    pub args: &'s DownscalerArgs,
}

impl<'s> Scopes<'s> {
    /// The nearest first.
    pub fn all(self) -> [&'s Scope; 3] {
        [self.object, self.namespace, self.flags]
    }

    pub fn nearest_with(self, keys: &[&str]) -> Option<&'s Scope> {
        self.all().into_iter().find(|scope| scope.has_any(keys))
    }

    pub fn nearest(self, key: &str) -> Option<&'s str> {
        self.nearest_with(&[key])?.get(key)
    }

    /// `None` if there is no such scope, or it does not have the key.
    pub fn times(self, scope: Option<&Scope>, key: &str, instant: i64) -> Result<Option<Times>> {
        let spans = scope.map(|scope| scope.spans(key, self.args)).transpose()?.flatten();
        Ok(spans.map(|spans| spans.at(instant)))
    }
}
