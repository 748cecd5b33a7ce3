//! Finds small gate circuits for the S-boxes of DES and Serpent, and generates their code in
//! `cipherlab-ciphers`. It is a tool for cipherlab's developers and no part of the binary.
//!
//! `circuits/` holds the best circuits found so far, one a line.

mod circuit;
mod emit;
mod fit;
mod search;
mod sets;
#[cfg(test)]
mod tests;

use std::fs;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use circuit::Circuit;
use sets::Set;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo run --release -p cipherlab-circuits -- COMMAND

  generate
      Write the S-box code from the stored circuits
  search SET SECONDS [SBOX...]
      Spend SECONDS (up to 65535) on each S-box of SET, or on those named, keep any better
      circuit, and write the code. Without a stored file, start from the tables

SET is des-binary, des-ternary, serpent-binary or serpent-ternary.

Example: cargo run --release -p cipherlab-circuits -- search des-ternary 60 s1 s5";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(|word| word.to_str().unwrap_or("")).collect();
    let outcome = match arguments[..] {
        ["generate"] => Some(Set::all().and_then(|sets| sets.iter().try_for_each(generate))),
        ["search", name, seconds, ref sboxes @ ..] => (seconds.parse::<u16>().ok())
            .map(|seconds| search(name, sboxes, Duration::from_secs(seconds.into()))),
        _ => None,
    };
    match outcome {
        Some(Ok(())) => ExitCode::SUCCESS,
        Some(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        None => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn generate(set: &Set) -> Result<()> {
    Ok(fs::write(set.code_path(), emit::module(set, &set.load()?))?)
}

fn search(name: &str, chosen: &[&str], time: Duration) -> Result<()> {
    let sets = Set::all()?;
    let set = sets.iter().find(|set| set.name() == name);
    let set = set.ok_or(format!("there is no set {name:?}\n\n{USAGE}"))?;
    let names: Vec<&str> = set.sboxes.iter().map(|sbox| sbox.name.as_str()).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(name)) {
        return Err(
            format!("there is no S-box {unknown:?}; choose from {}", names.join(", ")).into()
        );
    }
    let mut rng = fastrand::Rng::new();
    let mut circuits: Vec<Circuit> = if set.circuits_path().exists() {
        set.load()?
    } else {
        set.sboxes.iter().map(|sbox| search::first_circuit(sbox, &mut rng)).collect()
    };
    for (sbox, circuit) in set.sboxes.iter().zip(&mut circuits) {
        if !chosen.is_empty() && !chosen.contains(&sbox.name.as_str()) {
            continue;
        }
        let before = circuit.gates.len();
        *circuit =
            search::improve(sbox, set.arity, circuit.clone(), Instant::now() + time, &mut rng);
        let (after, latency) = (circuit.gates.len(), search::latency(sbox, circuit));
        println!("{}: {after} gates (was {before}), ready after {latency} cycles", sbox.name);
    }
    let text: String = circuits.iter().map(|circuit| format!("{circuit}\n")).collect();
    set.parse(&text)?;
    fs::write(set.circuits_path(), text)?;
    generate(set)
}
