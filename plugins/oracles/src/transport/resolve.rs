//! Name resolution with a time-out, which the system's resolver lacks.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use surmise_sdk::{Context, Result};

const CANCEL_CHECK: Duration = Duration::from_millis(50);

/// The outer error is the run's being stopped.
pub(crate) fn resolve(
    address: &str,
    timeout: Duration,
    context: &Context,
) -> Result<io::Result<Vec<SocketAddr>>> {
    if let Ok(literal) = address.parse() {
        return Ok(Ok(vec![literal]));
    }
    let address = address.to_owned();
    within(timeout, context, move || address.to_socket_addrs().map(Vec::from_iter))
}

/// Makes a call that cannot be interrupted on a thread of its own, and leaves it behind if it is late.
fn within<T: Send + 'static>(
    timeout: Duration,
    context: &Context,
    call: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<io::Result<T>> {
    let (sender, outcome) = mpsc::channel();
    if let Err(cause) = thread::Builder::new().spawn(move || drop(sender.send(call()))) {
        return Ok(Err(cause));
    }
    let start = Instant::now();
    loop {
        match outcome.recv_timeout(timeout.min(CANCEL_CHECK)) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) if start.elapsed() < timeout => {
                context.check_cancelled()?
            }
            Err(_) => {
                return Ok(Err(io::Error::other(format!(
                    "no answer within {} ms",
                    timeout.as_millis()
                ))));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use surmise_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn a_call_that_never_returns_is_left_behind() {
        let context = TestHost::new([]).context();
        let (_held, never) = mpsc::channel::<()>();
        let late = within(Duration::from_millis(20), &context, move || Ok(never.recv())).unwrap();
        assert_eq!(late.unwrap_err().to_string(), "no answer within 20 ms");
        assert_eq!(within(Duration::from_secs(60), &context, || Ok(7)).unwrap().unwrap(), 7);
    }
}
