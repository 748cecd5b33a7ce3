//! `cipherlab bench`: runs a plan, saves the results and the report, and prints a summary.

mod args;

use anyhow::bail;
use cipherlab_bench::{ResultsFolder, Setup, hosts};
use cipherlab_common::Progress;
use cipherlab_common::text::printable_path;
use cipherlab_results::{GapKind, Plan, Results};

use crate::exit::wrong_call;
use crate::summary::{self, Page};
use crate::terminal::{self, ProgressBar};
pub use args::Args;
use args::Format;

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.serve {
        return Ok(hosts::serve(std::io::stdin(), &mut terminal::Stdout)?);
    }
    if args.output.schema {
        return terminal::print(Results::schema().trim_end());
    }
    if let Some(path) = &args.output.show {
        let results = args.chosen_rows(Results::load(path)?)?;
        anyhow::ensure!(
            !results.rows.is_empty(),
            "these results hold no figures; run the benchmark again"
        );
        return show(&args, &results);
    }
    let plan = args.plan()?;
    if args.dry_run {
        let forecast = cipherlab_bench::estimate(&plan, &args.setup()).map_err(failure)?;
        return terminal::print(forecast);
    }
    let mut folder = (!args.output.no_save)
        .then(|| ResultsFolder::create(args.output.out_dir.clone()))
        .transpose()?;
    let progress = ProgressBar::start();
    let results = measure(&args, &plan, folder.as_mut(), &progress)?;
    let is_interrupted = progress.is_cancelled();
    drop(progress);

    let is_particular = !(args.provider.is_empty() && args.cases.cipher.is_empty());
    summary::explain_gaps(
        &results,
        (is_particular || args.output.all) && !args.targets,
        !args.host.is_empty(),
    );
    if results.rows.is_empty() {
        bail!(if is_interrupted {
            "interrupted before anything was timed"
        } else {
            "no case gave a figure"
        });
    }
    // The figures are shown even if they cannot be saved, and saved even if they cannot be shown.
    let saved = folder.as_mut().map_or(Ok(()), |folder| save(folder, &results));
    show(&args, &results).and(saved)?;
    check(&results, is_interrupted)
}

fn measure(
    args: &Args,
    plan: &Plan,
    folder: Option<&mut ResultsFolder>,
    progress: &dyn Progress,
) -> anyhow::Result<Results> {
    match args.fleet()? {
        Some(fleet) => fleet.run(plan, progress).map_err(failure),
        None => measure_here(plan, &args.setup(), folder, progress),
    }
}

/// Runs a plan on this machine, saving the results so far from time to time.
pub fn measure_here(
    plan: &Plan,
    setup: &Setup,
    mut folder: Option<&mut ResultsFolder>,
    progress: &dyn Progress,
) -> anyhow::Result<Results> {
    let mut keep = |so_far: &Results| folder.iter_mut().for_each(|f| f.keep(so_far, progress));
    cipherlab_bench::run(plan, setup, progress, &mut keep).map_err(failure)
}

fn save(folder: &mut ResultsFolder, results: &Results) -> anyhow::Result<()> {
    folder.write_all(&cipherlab_report::folder_of(results))?;
    folder.remarks().iter().for_each(terminal::note);
    terminal::note(format!(
        "Saved results.json and report.html in {}",
        printable_path(folder.path())
    ));
    Ok(())
}

fn show(args: &Args, results: &Results) -> anyhow::Result<()> {
    summary::warn_of_noise(results);
    let page = match args.output.format {
        Format::Json => return terminal::print(results.to_json().trim_end()),
        Format::Csv => return terminal::print(results.to_csv().trim_end()),
        _ if args.targets => {
            let in_full = args.output.all || !args.cases.cipher.is_empty();
            Page::of_targets(results, &args.chosen_targets()?, in_full)?
        }
        _ => Page::of_results(results, args.output.all),
    };
    if args.output.format == Format::Markdown {
        terminal::print(page.markdown())
    } else {
        page.print()
    }
}

/// A provider that is not installed, or lacks a cipher, is no failure.
pub fn check(results: &Results, is_interrupted: bool) -> anyhow::Result<()> {
    let count = |kind| results.gaps.iter().filter(|gap| gap.kind == kind).count();
    match (count(GapKind::Mismatch), count(GapKind::Failed)) {
        _ if is_interrupted => bail!("interrupted; the results hold what was measured"),
        (0, 0) => Ok(()),
        (0, failed) => bail!(
            "{} failed, as told above; the other figures stand",
            summary::count(failed, "case or host", "cases or hosts")
        ),
        (wrong, _) => bail!(
            "{} gave output that differs from the reference, and got no figure",
            summary::count(wrong, "case", "cases")
        ),
    }
}

pub fn failure(error: cipherlab_bench::Error) -> anyhow::Error {
    if error.is_wrong_call() { wrong_call(error) } else { error.into() }
}
