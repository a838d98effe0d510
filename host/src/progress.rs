//! The live line on a terminal's stderr. Nothing is drawn when stderr is piped.

use std::fmt::Write;
use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

static ALLOWED: AtomicBool = AtomicBool::new(false);
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(crate) fn allow(allowed: bool) {
    ALLOWED.store(allowed && std::io::stderr().is_terminal(), Ordering::Relaxed);
}

/// Clears the line while `write` runs.
pub(crate) fn suspend<T>(write: impl FnOnce() -> T) -> T {
    let shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match shown {
        Some(line) => line.suspend(write),
        None => write(),
    }
}

/// The line, which goes away when this is dropped.
pub(crate) struct Progress(());

impl Progress {
    /// Shows what `status` returns, and the time taken, several times a second.
    pub(crate) fn show(status: impl Fn() -> String + Clone + Send + Sync + 'static) -> Self {
        if ALLOWED.load(Ordering::Relaxed) {
            let style = ProgressStyle::with_template("{spinner} {status} [{elapsed_precise}]")
                .expect("a valid template");
            let style = style.with_key("status", move |_: &ProgressState, line: &mut dyn Write| {
                line.write_str(&status()).unwrap_or_default()
            });
            let line = ProgressBar::new_spinner().with_style(style);
            line.enable_steady_tick(Duration::from_millis(125));
            *SHOWN.lock().unwrap_or_else(PoisonError::into_inner) = Some(line);
        }
        Self(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(line) = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take() {
            line.finish_and_clear();
        }
    }
}
