//! A plan's sizes and counts as people type them.

use cipherlab_common::units::parse_size;

/// One size, or a sweep such as `16..1MiB` in steps of four times.
pub fn parse_sizes(text: &str) -> Result<Vec<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let parse = |size| parse_size(size).map_err(|error| error.to_string());
    let (first, last) = (parse(first)?, parse(last)?);
    if !(1..=last).contains(&first) {
        return Err("sizes must be above zero, and a sweep must go upwards".into());
    }
    let steps = std::iter::successors(Some(first), |size| size.checked_mul(4));
    Ok(steps.take_while(|&size| size < last).chain([last]).collect())
}

pub fn parse_count(text: &str) -> Result<u32, &'static str> {
    text.trim().parse().map_err(|_| "it is not a whole number")
}
