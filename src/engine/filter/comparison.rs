//! Numeric conditions such as `>=0.7`.

use std::cmp::Ordering;

#[derive(Debug, Clone, Copy)]
pub struct Comparison {
    accepts: fn(Ordering) -> bool,
    operand: f64,
}

impl Comparison {
    /// An optional `>=`, `<=`, `>`, `<` or `=`, then a finite decimal.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (operator, number) = text.split_at(text.find(|c| !matches!(c, '<' | '>' | '='))?);
        let accepts = match operator {
            ">=" => Ordering::is_ge,
            "<=" => Ordering::is_le,
            ">" => Ordering::is_gt,
            "<" => Ordering::is_lt,
            "=" | "" => Ordering::is_eq,
            _ => return None,
        };
        let operand = number.trim().parse().ok().filter(|operand: &f64| operand.is_finite())?;
        Some(Self { accepts, operand })
    }

    pub fn holds_for(self, value: f64) -> bool {
        value.partial_cmp(&self.operand).is_some_and(self.accepts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_at_below_and_above_its_operand() {
        for (text, expected) in [
            (">=0.5", [false, true, true]),
            (" > .5 ", [false, false, true]),
            ("<=5e-1", [true, true, false]),
            ("<+0.5", [true, false, false]),
            ("=0.5", [false, true, false]),
            ("0.50", [false, true, false]),
        ] {
            let comparison = Comparison::parse(text).unwrap();
            assert_eq!(
                [0.4, 0.5, 0.6].map(|value| comparison.holds_for(value)),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["", ">", "==1", "!=1", "=>1", "0x1", "1_0", "inf", "NaN", "1e999", "high", "1 2"]
        {
            assert!(Comparison::parse(text).is_none(), "{text}");
        }
    }
}
