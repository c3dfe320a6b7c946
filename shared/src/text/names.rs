//! Kubernetes' rules for names. Each check returns the rule that the text breaks.

pub type Check = fn(&str) -> Result<(), &'static str>;

#[inline(always)]
fn spelled_with(text: &str, edge: impl Fn(&u8) -> bool, inner: impl Fn(&u8) -> bool) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(&edge)
        && bytes.last().is_some_and(&edge)
        && bytes.iter().all(|byte| edge(byte) || inner(byte))
}

fn is_dns_label(text: &str) -> bool {
    spelled_with(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), |byte| *byte == b'-')
}

fn is_name_part(text: &str) -> bool {
    text.len() <= 63 && spelled_with(text, u8::is_ascii_alphanumeric, |byte| b"-_.".contains(byte))
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

fn require(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

pub fn label_value(text: &str) -> Result<(), &'static str> {
    require(
        text.is_empty() || is_name_part(text),
        "a label value has at most 63 letters, digits, '-', '_' or '.', and starts and ends with a letter or digit",
    )
}

pub fn label_key(text: &str) -> Result<(), &'static str> {
    let valid = is_name_part(text)
        || text.split_once('/').is_some_and(|(prefix, name)| is_subdomain(prefix) && is_name_part(name));
    require(
        valid,
        "a key is an optional DNS prefix and '/', then at most 63 letters, digits, '-', '_' or '.' that start and end with a letter or digit",
    )
}

/// Unlike a label key's, its prefix may hold capitals.
pub fn annotation_key(text: &str) -> Result<(), &'static str> {
    label_key(&text.to_ascii_lowercase())
}

pub fn namespace(text: &str) -> Result<(), &'static str> {
    require(
        text.len() <= 63 && is_dns_label(text),
        "a namespace has at most 63 lower-case letters, digits or '-', and starts and ends with a letter or digit",
    )
}

/// A namespace in which `*` may stand for any text.
pub fn namespace_pattern(text: &str) -> Result<(), &'static str> {
    if text.contains('*') { namespace(&text.replace('*', "a")) } else { namespace(text) }
}

/// No pattern matches the empty namespace of a cluster-wide object.
pub fn matches_namespace(pattern: &str, namespace: &str) -> bool {
    if !pattern.as_bytes().contains(&b'*') {
        return pattern == namespace;
    }
    let mut parts = pattern.split('*');
    let first = parts.next().unwrap_or_default();
    let last = parts.next_back().unwrap_or_default();
    let middle = namespace.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest = middle.and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some() && !namespace.is_empty()
}

pub fn instance(text: &str) -> Result<(), &'static str> {
    require(
        text.len() <= 20 && is_dns_label(text),
        "an instance has at most 20 lower-case letters, digits or '-', and starts and ends with a letter or digit",
    )
}

/// A namespace, or `*` for all.
pub fn namespace_or_all(text: &str) -> Result<(), &'static str> {
    if text == "*" { Ok(()) } else { namespace(text) }
}

pub fn object_name(text: &str) -> Result<(), &'static str> {
    require(
        is_subdomain(text),
        "an object's name has at most 253 lower-case letters, digits, '-' or '.', and starts and ends with a letter or digit",
    )
}

fn is_plain_name(text: &str, is_separator: impl Fn(u8) -> bool) -> bool {
    let bytes = text.as_bytes();
    (1..=253).contains(&bytes.len())
        && !matches!(bytes, [b' ', ..] | [.., b' '])
        && !bytes.iter().any(|byte| byte.is_ascii_control() || is_separator(*byte))
}

/// A name that is written into comma-separated lists.
pub fn list_item(text: &str) -> Result<(), &'static str> {
    require(
        is_plain_name(text, |byte| byte == b','),
        "a name has 1 to 253 characters, no comma or control character, and no space at either end",
    )
}

/// One half of `namespace/name` or `provider/name`.
pub fn id_part(text: &str) -> Result<(), &'static str> {
    require(
        is_plain_name(text, |byte| matches!(byte, b',' | b'/')),
        "a name has 1 to 253 characters, no comma, slash or control character, and no space at either end",
    )
}

/// The name of a module, from its address, as in `registry://host/path/affinity-merger:v1`.
pub fn module_at(address: &str) -> String {
    let file = address
        .rsplit(['/', '\\'])
        .next()
        .and_then(|last| last.split([':', '@', '?']).next())
        .unwrap_or(address);
    file.strip_suffix(".wasm").unwrap_or(file).replace('_', "-")
}
