//! A progress bar on a terminal, for scans that take a while.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crawlsieve::Progress;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(200);

/// Does the work, and meanwhile draws its progress unless `hidden`.
pub fn showing<T>(progress: &Progress, hidden: bool, work: impl FnOnce() -> T) -> T {
    if hidden || !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar = None;
            let start = Instant::now();
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let bar = bar.get_or_insert_with(|| new_bar(progress.total_bytes()));
                let rate = progress.urls() as f64 / start.elapsed().as_secs_f64() / 1e6;
                bar.set_message(format!("{} URLs, {rate:.1} M/s", HumanCount(progress.urls())));
                bar.set_position(progress.bytes());
            }
            bar.iter().for_each(ProgressBar::finish_and_clear);
        });
        let _running = running;
        work()
    })
}

fn new_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            "{wide_bar} {percent:>3}%  {msg}, {decimal_bytes_per_sec}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {msg}, {decimal_bytes_per_sec}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}
