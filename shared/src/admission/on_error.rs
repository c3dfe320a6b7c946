/// What a failed cluster read does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Reject,
    Admit,
}
