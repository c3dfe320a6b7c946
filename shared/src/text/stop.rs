/// Why a step of a decision has failed. `?` turns it into the policy's [`Refusal`](crate::Refusal).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The request, or what the rules ask of it, is at fault.
    Reject(String),
    /// Something in the cluster could not be read.
    ReadFailed(String),
}

impl Stop {
    pub fn reject(message: impl Into<String>) -> Self {
        Self::Reject(message.into())
    }

    pub fn into_message(self) -> String {
        let (Self::Reject(message) | Self::ReadFailed(message)) = self;
        message
    }
}
