//! Everything that runs without a control plane. `make test` builds what it needs.

mod calendar_laws;
mod chart;
mod chart_options;
mod choice_laws;
mod cli;
mod contracts;
mod explain;
mod forecast_laws;
mod freeze_laws;
mod freezes;
mod growth;
mod hours_laws;
mod import;
mod instructions;
mod kubeconfig;
mod kubectl_habits;
mod layers;
mod limits;
mod manual;
mod merge_laws;
mod protocol;
mod publishing;
mod restoration;
mod schedule_laws;
mod target_laws;
mod traces;
