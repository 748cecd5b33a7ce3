//! The committed code is that of the stored circuits, which match the tables on every input.

use std::time::Instant;

use crate::fit::Arity;
use crate::sets::Set;
use crate::{emit, search};

#[test]
fn committed_code_comes_from_correct_circuits() {
    for set in Set::all().unwrap() {
        let circuits = set.load().unwrap();
        let committed = std::fs::read_to_string(set.code_path()).unwrap().replace("\r\n", "\n");
        assert!(committed == emit::module(&set, &circuits), "{}: run `generate`", set.name());
    }
}

#[test]
fn a_wrong_or_damaged_circuit_is_refused() {
    let set = &Set::all().unwrap()[0];
    let text = std::fs::read_to_string(set.circuits_path()).unwrap();
    let wrong_gate = text.replacen(" 18:", " 98:", 1);
    let missing_wire = text.replacen(':', ":99", 1);
    for damaged in [&wrong_gate, &missing_wire, &text[..text.len() / 2], ""] {
        let error = set.parse(damaged).unwrap_err().to_string();
        assert!(error.contains("has no correct circuit for s"), "{error}");
    }
}

#[test]
fn first_circuits_are_correct() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sbox in Set::all().unwrap().iter().flat_map(|set| &set.sboxes) {
        let circuit = search::first_circuit(sbox, &mut rng);
        assert_eq!(circuit.output_signals(), sbox.signals(), "{}", sbox.name);
    }
}

#[test]
fn the_search_shrinks_a_circuit_and_keeps_it_correct() {
    let sbox = &Set::all().unwrap()[1].sboxes[0];
    for arity in [Arity::Binary, Arity::Ternary] {
        let mut rng = fastrand::Rng::with_seed(2);
        let start = search::first_circuit(sbox, &mut rng);
        let found = search::improve(sbox, arity, start.clone(), Instant::now(), &mut rng);
        assert_eq!(found.output_signals(), sbox.signals());
        assert!(found.gates.len() < start.gates.len());
    }
}
