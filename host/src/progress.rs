//! The live line on a terminal's stderr. Nothing is drawn when stderr is piped, but a supervisor gets events.

use std::fmt::Write;
use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use surmise_engine::jobs::{Gauge, Progress};
use surmise_text::count;

static ALLOWED: AtomicBool = AtomicBool::new(false);
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);
static IS_LOGGED: AtomicBool = AtomicBool::new(false);
/// Dropping it ends the thread that logs.
static LOGGER: Mutex<Option<Sender<()>>> = Mutex::new(None);
const LOG_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) fn allow(allowed: bool) {
    ALLOWED.store(allowed && std::io::stderr().is_terminal(), Ordering::Relaxed);
}

pub(crate) fn log_instead() {
    IS_LOGGED.store(true, Ordering::Relaxed);
}

/// Clears the line while `write` runs.
pub(crate) fn suspend<T>(write: impl FnOnce() -> T) -> T {
    let shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match shown {
        Some(line) => line.suspend(write),
        None => write(),
    }
}

/// Shows what the gauge says, and the time taken, several times a second until [`clear`] is called.
pub(crate) fn show(gauge: Gauge) {
    if IS_LOGGED.load(Ordering::Relaxed) {
        let (lease, ended) = mpsc::channel();
        *LOGGER.lock().unwrap_or_else(PoisonError::into_inner) = Some(lease);
        std::thread::spawn(move || {
            while ended.recv_timeout(LOG_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                tracing::info!(status = status(gauge()), "progress");
            }
        });
    } else if ALLOWED.load(Ordering::Relaxed) {
        let style = ProgressStyle::with_template("{spinner} {status} [{elapsed_precise}]")
            .expect("a valid template");
        let style = style.with_key("status", move |_: &ProgressState, line: &mut dyn Write| {
            line.write_str(&status(gauge())).unwrap_or_default()
        });
        let line = ProgressBar::new_spinner().with_style(style);
        line.enable_steady_tick(Duration::from_millis(125));
        *SHOWN.lock().unwrap_or_else(PoisonError::into_inner) = Some(line);
    }
}

pub(crate) fn clear() {
    LOGGER.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(line) = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take() {
        line.finish_and_clear();
    }
}

fn status(progress: Progress) -> String {
    const WIDTH: usize = 30;
    match progress {
        Progress::Reading => "reading the data".into(),
        Progress::Questioning { is_testing, states, queries } => {
            let phase = if is_testing { "testing " } else { "learning" };
            format!("{phase} {}, {}", count(states, "state"), count(queries, "query"))
        }
        Progress::Mining { events, is_estimating, share } => {
            let filled = WIDTH as f64 * (f64::from(u8::from(is_estimating)) + share) / 2.0;
            let stage = match is_estimating {
                true => "estimating the error".into(),
                false => format!("mining {}", count(events, "event")),
            };
            format!("{:░<WIDTH$} {stage}", "█".repeat(filled as usize))
        }
        Progress::Training { round, folds, share } => {
            let filled = WIDTH as f64 * (round as f64 + share) / (folds + 1) as f64;
            let stage =
                if round == 0 { "training".into() } else { format!("fold {round} of {folds}") };
            format!("{:░<WIDTH$} {stage}", "█".repeat(filled as usize))
        }
    }
}
