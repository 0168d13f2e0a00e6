//! Aligned columns for people.

use std::fmt::Display;

use unicode_width::UnicodeWidthStr;

use super::paint::{Tone, harmless, painted};

/// One long cell is not allowed to push every other row's columns off the screen.
const MAX_ALIGNED_WIDTH: usize = 60;

pub struct Table {
    /// The header, then the body.
    rows: Vec<Vec<Cell>>,
}

pub struct Cell {
    text: String,
    tone: Tone,
    is_number: bool,
}

impl Cell {
    pub fn text(text: impl Display) -> Self {
        Self::toned(Tone::Plain, text)
    }

    pub fn toned(tone: impl Into<Tone>, text: impl Display) -> Self {
        Self { text: harmless(&text.to_string()).into_owned(), tone: tone.into(), is_number: false }
    }

    /// Aligned to the right.
    pub fn number(number: impl Display) -> Self {
        Self { is_number: true, ..Self::text(number) }
    }
}

impl Table {
    pub fn new(headers: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            rows: vec![
                headers.into_iter().map(|header| Cell::toned(Tone::Heading, header)).collect(),
            ],
        }
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = Cell>) {
        let row: Vec<_> = row.into_iter().collect();
        for (header, cell) in self.rows[0].iter_mut().zip(&row) {
            header.is_number = cell.is_number;
        }
        self.rows.push(row);
    }

    pub fn render(&self, with_header: bool) -> String {
        let rows = &self.rows[usize::from(!with_header)..];
        let width_of = |column: usize| {
            rows.iter().filter_map(|row| Some(row.get(column)?.text.width())).max().unwrap_or(0)
        };
        let widths: Vec<_> =
            (0..self.rows[0].len()).map(|column| width_of(column).min(MAX_ALIGNED_WIDTH)).collect();
        let line = |row: &Vec<Cell>| {
            let padded = row.iter().zip(&widths).map(|(cell, width)| {
                let (text, padding) = (
                    painted(cell.tone, &cell.text),
                    " ".repeat(width.saturating_sub(cell.text.width())),
                );
                if cell.is_number { padding + &text } else { text + &padding }
            });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        };
        rows.iter().map(line).collect()
    }
}
