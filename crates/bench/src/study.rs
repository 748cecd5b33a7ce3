//! Fits a study to the time that there is, by shrinking its largest sizes.
//!
//! The choice rests on the forecast and never on a measurement, so every machine runs the same sizes.

use std::time::Duration;

use cipherlab_results::study::Study;
use cipherlab_results::{Plan, Selection};

use crate::{Error, Setup, estimate};

/// Leaves room within two minutes for starting the runtimes, and for a slower machine than forecast.
pub const USUAL_TIME: Duration = Duration::from_secs(75);

/// A little over the six that a 95% interval needs.
const ROUNDS_TO_FIT: u32 = 7;
/// No size is shrunk below this, however short the time.
const SMALLEST_CEILING: f64 = 1e3;
/// Sizes above the ceiling keep this power of their excess, so that they stay in order and apart.
const EXCESS_KEPT: f64 = 0.2;

/// How much of a study to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// The study's own sizes and repetitions, however long they take.
    Full,
    /// As much of that as fits in about this time.
    Within(Duration),
}

/// The plan that runs `study` at `scale`.
///
/// Providers in `setup` take the place of the study's, and inputs that of its contents and sizes.
pub fn plan(study: &Study, scale: Scale, setup: &Setup) -> Result<Plan, Error> {
    let mut full = study.plan();
    for selection in &mut full.selections {
        if !setup.providers.is_empty() {
            selection.providers =
                setup.providers.iter().map(|spec| spec.name().to_owned()).collect();
        }
        if !setup.inputs.is_empty() {
            selection.sizes.clear();
        }
    }
    let Scale::Within(time) = scale else { return Ok(full) };
    let fits = |plan: &Plan| estimate(plan, setup).is_ok_and(|forecast| forecast.duration <= time);
    if fits(&full) {
        return Ok(full);
    }

    let input_sizes: Vec<u64> =
        setup.inputs.iter().filter_map(|path| Some(path.metadata().ok()?.len())).collect();
    let under = |ceiling| Plan {
        selections: full
            .selections
            .iter()
            .map(|selection| shrink(selection, ceiling, &input_sizes))
            .collect(),
        rounds: Some(ROUNDS_TO_FIT),
        ..full.clone()
    };
    let ceilings =
        std::iter::successors(Some(SMALLEST_CEILING), |ceiling| Some(ceiling * 1.25)).take(100);
    let ceilings: Vec<f64> = ceilings.collect();
    let fitting = ceilings.partition_point(|&ceiling| fits(&under(ceiling)));
    let plan = Plan {
        rounds: None,
        seconds: Some(time.as_secs_f64()),
        ..under(ceilings[fitting.saturating_sub(1)])
    };
    estimate(&plan, setup).map(|_| plan)
}

fn shrink(selection: &Selection, ceiling: f64, input_sizes: &[u64]) -> Selection {
    // CFB-8 runs the cipher for every byte, and would otherwise take all the time.
    let is_cfb8 = selection.modes.iter().any(|mode| mode == "cfb8");
    let ceiling = if is_cfb8 { (ceiling / 8.0).max(SMALLEST_CEILING) } else { ceiling };
    let sizes = match (input_sizes.iter().min(), input_sizes.iter().max()) {
        // One size serves all the inputs, so it must not pass the end of the shortest.
        (Some(&shortest), Some(&longest)) if longest as f64 > ceiling => {
            vec![shortest.min(three_digits(ceiling))]
        }
        _ => shrink_sizes(&selection.sizes, ceiling),
    };
    Selection { sizes, ..selection.clone() }
}

fn shrink_sizes(sizes: &[u64], ceiling: f64) -> Vec<u64> {
    let mut shrunk: Vec<u64> = Vec::new();
    for &size in sizes {
        let excess = size as f64 / ceiling;
        let mut smaller = if excess > 1.0 {
            three_digits(ceiling * excess.powf(EXCESS_KEPT)).min(size)
        } else {
            size
        };
        // Two sizes that became one would lose a row.
        while smaller != size && (shrunk.contains(&smaller) || sizes.contains(&smaller)) {
            smaller += 1;
        }
        shrunk.push(smaller);
    }
    shrunk
}

fn three_digits(bytes: f64) -> u64 {
    let step = 10f64.powf(bytes.log10().floor() - 2.0);
    ((bytes / step).round() * step) as u64
}

#[cfg(test)]
mod tests {
    use cipherlab_results::study::BUILT_IN;

    use super::*;

    fn planned(text: &str, scale: Scale) -> Plan {
        plan(&Study::parse(text).unwrap(), scale, &Setup::default()).unwrap()
    }

    #[test]
    fn every_built_in_study_is_forecast_to_fit_its_time() {
        for (name, text) in BUILT_IN {
            let forecast =
                estimate(&planned(text, Scale::Within(USUAL_TIME)), &Setup::default()).unwrap();
            assert!(forecast.duration <= USUAL_TIME, "{name}: {forecast:?}");
        }
    }

    #[test]
    fn a_full_run_has_the_papers_sizes_and_repetitions() {
        let plan = planned(Study::built_in("kofahi").unwrap(), Scale::Full);
        assert_eq!(
            (&plan.selections[0].sizes[..], plan.rounds),
            (&[100_000, 1_000_000, 10_000_000][..], Some(100))
        );
    }

    #[test]
    fn small_sizes_stay_and_large_ones_keep_apart() {
        assert_eq!(shrink_sizes(&[500, 1000, 32_000, 32_001], 1000.0), [500, 1000, 2000, 2001]);
    }
}
