//! `Retry-After`, which kube leaves out of its errors.

use std::time::{Duration, Instant};

use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, Response, StatusCode};
use kube::client::ClientBuilder;
use tokio::sync::watch;
use tower::util::MapResponseLayer;

const LONGEST: Duration = Duration::from_secs(300);

/// Until when the API server has asked to be left alone.
#[derive(Clone, Default)]
pub struct Throttle(watch::Sender<Option<Instant>>);

impl Throttle {
    /// A client whose every response is noted here.
    pub fn client(&self, config: kube::Config) -> kube::Result<kube::Client> {
        let throttle = self.clone();
        let listener = MapResponseLayer::new(move |response: Response<_>| {
            throttle.note(response.status(), response.headers(), Instant::now());
            response
        });
        Ok(ClientBuilder::try_from(config)?.with_layer(&listener).build())
    }

    fn note(&self, status: StatusCode, headers: &HeaderMap, now: Instant) {
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
            && let Some(seconds) =
                headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok())
        {
            let until = Some(now + Duration::from_secs(seconds).min(LONGEST));
            self.0.send_modify(|known| *known = until.max(*known));
        }
    }

    pub fn wait(&self, now: Instant) -> Duration {
        self.0.borrow().map_or(Duration::ZERO, |until| until.saturating_duration_since(now))
    }

    /// Sleeps for about this long, so that wakers and watches that failed together do not retry together.
    pub async fn back_off(&self, about: Duration) {
        tokio::time::sleep(self.wait(Instant::now()) + about.mul_f64(0.5 + fastrand::f64())).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_pause_that_was_asked_for_holds() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let table = [
            (200, "9", 0),
            (429, "soon", 0),
            (429, "7", 7),
            (429, "2", 7),
            (503, "8", 8),
            (429, "99999", 300),
        ];
        for (status, header, seconds) in table {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, header.parse().unwrap())]);
            throttle.note(StatusCode::from_u16(status).unwrap(), &headers, now);
            assert_eq!(throttle.wait(now).as_secs(), seconds, "{status} {header}");
        }
    }
}
