//! A label selector, as kubectl's `-l` takes it.

use std::str::FromStr;

use serde_json::Value;
use wherewhen_shared::kubernetes::selector::{Operator, Requirement};
use wherewhen_shared::text::message::quote;
use wherewhen_shared::text::names;

const FORMS: &str = "write app=web, tier!=db, 'env in (dev,test)', 'env notin (prod)', canary or '!canary'";

#[derive(Clone)]
pub struct LabelSelector(Vec<Term>);

#[derive(Clone)]
struct Term {
    key: String,
    operator: Operator,
    values: Vec<String>,
}

impl LabelSelector {
    pub fn matches(&self, object: &Value) -> bool {
        let labels = object.pointer("/metadata/labels");
        self.0.iter().all(|Term { key, operator, values }| {
            let values = values.iter().map(String::as_str).collect();
            let label = labels.and_then(|labels| labels.get(key)?.as_str());
            Requirement { key, operator: *operator, values }.allows(label)
        })
    }
}

impl FromStr for LabelSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut is_in_list = false;
        let ends_term = move |letter: char| {
            is_in_list = letter == '(' || is_in_list && letter != ')';
            letter == ',' && !is_in_list
        };
        text.split(ends_term).map(Term::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Term {
    fn parse(text: &str) -> Result<Self, String> {
        let (key, operator, values) = Self::parts(text.trim()).ok_or(FORMS)?;
        let key = key.trim();
        names::label_key(key).map_err(|problem| format!("the key {} {problem}; {FORMS}", quote(key)))?;
        let value = |value: &str| match names::label_value(value) {
            Ok(()) => Ok(value.to_owned()),
            Err(problem) => Err(format!("the value {} {problem}", quote(value))),
        };
        let values = values.into_iter().map(str::trim).map(value).collect::<Result<_, _>>()?;
        Ok(Self { key: key.to_owned(), operator, values })
    }

    fn parts(text: &str) -> Option<(&str, Operator, Vec<&str>)> {
        if let Some((head, list)) = text.split_once('(') {
            let (key, word) = head.trim_end().rsplit_once(' ')?;
            let operator = match word {
                "in" => Operator::In,
                "notin" => Operator::NotIn,
                _ => return None,
            };
            return Some((key, operator, list.strip_suffix(')')?.split(',').collect()));
        }
        for (sign, operator) in [("!=", Operator::NotIn), ("==", Operator::In), ("=", Operator::In)] {
            if let Some((key, value)) = text.split_once(sign) {
                return Some((key, operator, vec![value]));
            }
        }
        Some(match text.strip_prefix('!') {
            Some(key) => (key, Operator::DoesNotExist, Vec::new()),
            None => (text, Operator::Exists, Vec::new()),
        })
    }
}
