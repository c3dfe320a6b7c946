//! Random lives of an object under the time policies, against a model of what its owner wants.

mod life;
mod nights;
mod subject;
