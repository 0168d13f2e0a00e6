//! The names that famous vulnerabilities go by, which their records often lack.

const NICKNAMES: &[(&str, &str)] = &[
    ("Baron Samedit", "CVE-2021-3156"),
    ("BlueKeep", "CVE-2019-0708"),
    ("Citrix Bleed", "CVE-2023-4966"),
    ("Dirty COW", "CVE-2016-5195"),
    ("Dirty Pipe", "CVE-2022-0847"),
    ("Drupalgeddon2", "CVE-2018-7600"),
    ("EternalBlue", "CVE-2017-0144"),
    ("Follina", "CVE-2022-30190"),
    ("Ghostcat", "CVE-2020-1938"),
    ("Heartbleed", "CVE-2014-0160"),
    ("Log4Shell", "CVE-2021-44228"),
    ("Looney Tunables", "CVE-2023-4911"),
    ("Meltdown", "CVE-2017-5754"),
    ("POODLE", "CVE-2014-3566"),
    ("PrintNightmare", "CVE-2021-34527"),
    ("ProxyLogon", "CVE-2021-26855"),
    ("ProxyShell", "CVE-2021-34473"),
    ("PwnKit", "CVE-2021-4034"),
    ("React2Shell", "CVE-2025-55182"),
    ("regreSSHion", "CVE-2024-6387"),
    ("Shellshock", "CVE-2014-6271"),
    ("SMBGhost", "CVE-2020-0796"),
    ("Spring4Shell", "CVE-2022-22965"),
    ("Terrapin", "CVE-2023-48795"),
    ("Text4Shell", "CVE-2022-42889"),
    ("Zerologon", "CVE-2020-1472"),
];

/// The nickname in a query, and its CVE. Case and punctuation do not matter, as in `REACT-2-SHELL`.
pub fn find(query: &str) -> Option<(&'static str, &'static str)> {
    let words: Vec<_> =
        query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let runs: Vec<_> = (1..=3).flat_map(|len| words.windows(len)).map(<[_]>::concat).collect();
    NICKNAMES
        .iter()
        .copied()
        .find(|(name, _)| runs.iter().any(|run| run.eq_ignore_ascii_case(&name.replace(' ', ""))))
}

/// A nickname that the whole query misses by one letter. It is only a guess.
pub fn nearest(query: &str) -> Option<&'static str> {
    let key = |text: &str| {
        text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
    };
    NICKNAMES
        .iter()
        .map(|&(name, _)| name)
        .find(|name| strsim::damerau_levenshtein(&key(name), &key(query)) == 1)
}
