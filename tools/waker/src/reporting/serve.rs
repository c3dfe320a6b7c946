//! Health and metrics over HTTP.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;

use super::metrics::Metrics;

const STALLED_AFTER: Duration = Duration::from_secs(60);

pub async fn start(address: SocketAddr, metrics: Arc<Metrics>) -> Result<()> {
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    let routes = Router::new()
        .route(
            "/healthz",
            get(async |State(metrics): State<Arc<Metrics>>| {
                verdict(metrics.heartbeat.borrow().elapsed() < STALLED_AFTER)
            }),
        )
        .route(
            "/readyz",
            get(async |State(metrics): State<Arc<Metrics>>| verdict(metrics.is_ready.load(Relaxed))),
        )
        .route("/metrics", get(export));
    tokio::spawn(axum::serve(listener, routes.with_state(metrics)).into_future());
    Ok(())
}

fn verdict(is_well: bool) -> (StatusCode, &'static str) {
    if is_well { (StatusCode::OK, "ok\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "not ok\n") }
}

async fn export(State(metrics): State<Arc<Metrics>>) -> Result<impl IntoResponse, StatusCode> {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &metrics.registry)
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
