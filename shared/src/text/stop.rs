/// Why a decision ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Reject(String),
    /// `onError` decides what follows.
    ReadFailed(String),
}

impl Stop {
    pub fn reject(message: impl Into<String>) -> Self {
        Self::Reject(message.into())
    }
}
