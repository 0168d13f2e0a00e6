//! Which of the earlier scans the current ones are held against.

use hashbrown::{HashMap, HashSet};

use super::series::Part;
use crate::base::time;

/// The last scan among the `old` parts of one series, given the `new` parts of that series.
///
/// A pipeline may make several reports of one target, such as Trivy's for packages and for secrets. They
/// show by their names, and then the last of each counts. Undated scans cannot be put in order, so where
/// none has a date they all count.
pub fn latest<'p, 'a>(old: &[&'p Part<'a>], new: &[&Part<'a>]) -> Vec<&'p Part<'a>> {
    let last_time = old.iter().map(|part| part.time).max().flatten();
    let is_of_last_day = |part: &Part<'_>| part.time.map(time::day) == last_time.map(time::day);
    let current_files: HashSet<_> = new.iter().map(|part| file_of(part)).collect();
    let last_day = || old.iter().filter(|part| is_of_last_day(part));

    let has_several_now = report_count(new) > 1;
    let has_several_tags = last_day().map(|part| part.target).collect::<HashSet<_>>().len() > 1;
    let is_repeated = |part: &&Part<'_>| {
        current_files.contains(file_of(part))
            || (has_several_tags && new.iter().any(|it| it.target == part.target))
    };
    if !has_several_now && !last_day().any(is_repeated) {
        return old.iter().copied().filter(|part| part.time == last_time).collect();
    }

    let is_candidate = |part: &&Part<'_>| {
        is_of_last_day(part) || (has_several_now && current_files.contains(file_of(part)))
    };
    let mut last_times = HashMap::new();
    for part in old.iter().copied().filter(is_candidate) {
        let last = last_times.entry(file_of(part)).or_insert(part.time);
        *last = part.time.max(*last);
    }
    old.iter().copied().filter(|part| last_times.get(file_of(part)) == Some(&part.time)).collect()
}

/// In how many documents the parts are.
pub fn report_count(parts: &[&Part<'_>]) -> usize {
    parts.iter().map(|part| part.baseline.document).collect::<HashSet<_>>().len()
}

fn file_of<'a>(part: &Part<'a>) -> &'a str {
    let path = part.baseline.source().unwrap_or_default();
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}
