//! What we claim about other projects, with their real programs. `make interop` runs these.

mod kubewarden;
