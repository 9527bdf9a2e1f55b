//! Numeric literals, which keep their value far beyond the range of a double.

#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// If it is written as a whole number of a sane size.
    pub whole: Option<i128>,
    /// The nearest double.
    pub value: f64,
    /// The logarithm of its size.
    pub log: f64,
}

impl Number {
    /// `text` is a number token.
    pub fn parse(text: &str) -> Number {
        let float = |text: &str| text.parse::<f64>().expect("the lexer passes only numbers");
        let value = float(text);
        let log = if value.is_normal() {
            value.ln()
        } else {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let all = [integer, fraction].concat();
            let significant = all.trim_start_matches('0');
            let tens = float(exponent) + significant.len() as f64 - fraction.len() as f64;
            float(&format!("0.{significant}")).ln()
                + tens.min(f64::MAX / 4.0) * std::f64::consts::LN_10
        };
        Number { whole: text.parse().ok(), value, log }
    }

    pub fn is_zero(self) -> bool {
        self.log == f64::NEG_INFINITY
    }

    pub fn negated(self) -> Number {
        Number { whole: self.whole.map(|whole| -whole), value: 0.0 - self.value, ..self }
    }

    pub fn over(self, divisor: Number) -> Number {
        let log = self.log - divisor.log;
        let both_fit = self.value.is_finite() && divisor.value.is_finite();
        Number {
            whole: None,
            value: if both_fit { self.value / divisor.value } else { log.exp() },
            log,
        }
    }
}
