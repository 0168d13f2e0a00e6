//! A progress bar on stderr, which draws nothing unless that is a terminal.

use indicatif::{ProgressBar, ProgressStyle};

use crate::knowledge::{Observer, Step};

/// Shows the work's steps, and clears the bar when it ends.
pub fn showing<T>(work: impl FnOnce(Observer<'_>) -> T) -> T {
    let (bar, mut shown) = (ProgressBar::no_length(), (String::new(), None));
    let outcome = work(&mut |Step { task, done, total }| {
        if (shown.0.as_str(), shown.1) != (task, total) {
            shown = (task.to_owned(), total);
            let template =
                if total.is_some() { "{msg} {wide_bar} {percent}%" } else { "{msg} {spinner}" };
            bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            bar.set_length(total.unwrap_or_default());
            bar.set_message(task.to_owned());
        }
        bar.set_position(done);
    });
    bar.finish_and_clear();
    outcome
}
