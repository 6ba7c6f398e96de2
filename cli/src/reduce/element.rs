//! The element types of a field, and how their values are printed.

use std::fmt::LowerExp;
use std::str::FromStr;

use isofold::{Dot, Summand};
use npyz::AutoSerialize;

/// An integer or floating-point element of a file.
pub(super) trait FieldElement: Dot + Summand + AutoSerialize {
    fn swap_bytes(self) -> Self;

    /// The value as NumPy's `str` prints it.
    fn text(self) -> String;

    /// Every bit of the value, in hexadecimal.
    fn bits(self) -> String;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl FieldElement for $type {
            fn swap_bytes(self) -> Self {
                <$type>::swap_bytes(self)
            }

            fn text(self) -> String {
                self.to_string()
            }

            fn bits(self) -> String {
                format!("0x{self:0digits$x}", digits = 2 * size_of::<Self>())
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 u8 u16 u32 u64);

macro_rules! floats {
    ($($type:ty: $scientific_from:expr),*) => {$(
        impl FieldElement for $type {
            fn swap_bytes(self) -> Self {
                Self::from_bits(self.to_bits().swap_bytes())
            }

            fn text(self) -> String {
                float_text(self, $scientific_from)
            }

            fn bits(self) -> String {
                self.to_bits().bits()
            }
        }
    )*};
}
floats!(f32: 1e6, f64: 1e16);

fn float_text<T>(value: T, scientific_from: f64) -> String
where
    T: Copy + Into<f64> + LowerExp + FromStr + PartialEq,
{
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return wide.to_string().to_lowercase();
    }
    let shortest = shortest_scientific(value);
    let (digits, exponent) = shortest.split_once('e').expect("`{:e}` writes an exponent");
    if wide == 0.0 || (1e-4..scientific_from).contains(&wide.abs()) {
        let exponent: isize = exponent.parse().expect("an exponent is an integer");
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        format!("{wide:.*}", decimals.saturating_add_signed(-exponent).max(1))
    } else {
        let sign = if exponent.starts_with('-') { '-' } else { '+' };
        format!("{digits}e{sign}{:0>2}", exponent.trim_start_matches('-'))
    }
}

/// The fewest digits that read back as `value`. Between two that are equally near, Rust's shortest
/// form rounds up, where NumPy and Rust's fixed precision round to even.
fn shortest_scientific<T: Copy + LowerExp + FromStr + PartialEq>(value: T) -> String {
    let shortest = format!("{value:e}");
    let digits = shortest.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit);
    let to_even = format!("{value:.*e}", digits.count() - 1);
    if to_even.parse().ok() == Some(value) { to_even } else { shortest }
}

#[cfg(test)]
mod tests {
    use super::FieldElement;

    /// The expected text is what NumPy 2.4 prints.
    #[test]
    fn floats_print_as_numpy_prints_them() {
        for text in [
            "0.0",
            "-0.0",
            "78.5",
            "-100.0",
            "0.0001",
            "9.999e-05",
            "1e-07",
            "5e-324",
            "1e+16",
            "9999999999999998.0",
            "1125899906842624.2",
            "1.7976931348623157e+308",
            "-inf",
            "nan",
        ] {
            assert_eq!(text.parse::<f64>().unwrap().text(), text);
        }
        for text in ["0.1", "999999.94", "1e+06", "1e-04", "2.0971522e+06", "1e-45", "inf"] {
            assert_eq!(text.parse::<f32>().unwrap().text(), text);
        }
    }

    #[test]
    fn bits_have_the_full_width_of_their_type() {
        assert_eq!((-2_i8).bits(), "0xfe");
        assert_eq!(1_u16.bits(), "0x0001");
        assert_eq!(0.0_f32.bits(), "0x00000000");
        assert_eq!(1.0_f64.bits(), "0x3ff0000000000000");
    }
}
