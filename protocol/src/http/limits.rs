//! Every bound on what peers may use.

use std::time::Duration;

/// The request line and the headers together; also the trailers of a chunked body.
pub(super) const MAX_HEAD_BYTES: usize = 32 << 10;
pub(super) const MAX_HEADERS: usize = 100;

/// This much of each body is outside the shared allowance, so that large uploads cannot keep
/// ordinary calls out.
pub(super) const SMALL_BODY_BYTES: usize = 64 << 10;

/// The allowance for all bodies in flight, in bodies of the largest size.
pub(super) const LARGEST_BODIES_AT_ONCE: usize = 4;

/// How long the rest of a refused request is read and dropped. Closing a socket with unread input
/// resets it, and the peer may then never see the refusal.
pub(super) const LINGER: Duration = Duration::from_secs(2);

/// What peers may use. Each time is for the whole step, however steadily the bytes come.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Open connections, and so threads. One more takes the place of one that waits on its peer.
    pub connections: usize,
    /// Messages being answered at once. Others wait their turn.
    pub calls: usize,
    /// The largest body. All bodies in flight may hold four times as much.
    pub body_bytes: usize,
    /// For a request to begin.
    pub idle_time: Duration,
    /// For the request line and headers, from their first byte.
    pub head_time: Duration,
    /// For a body to arrive, and again for the response to be taken.
    pub transfer_time: Duration,
    /// For a turn among the `calls`.
    pub queue_time: Duration,
    /// For the requests under way to end when the server stops.
    pub stop_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 256,
            calls: 8,
            body_bytes: 4 << 20,
            // Longer than the minute that load balancers commonly wait, so that they close first.
            idle_time: Duration::from_secs(75),
            head_time: Duration::from_secs(10),
            transfer_time: Duration::from_mins(1),
            queue_time: Duration::from_mins(1),
            // Shorter than the ten seconds that Docker waits before it kills.
            stop_time: Duration::from_secs(8),
        }
    }
}
