//! The S-boxes that need circuits, and the files that hold the circuits and their code.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::circuit::{Circuit, OUTPUTS, Signal, signal};
use crate::fit::Arity;

#[path = "../../ciphers/src/ciphers/des/sboxes.rs"]
mod des;
#[path = "../../ciphers/src/ciphers/serpent/sboxes.rs"]
mod serpent;

pub struct Sbox {
    /// The name of the generated function.
    pub name: String,
    pub table: Vec<u8>,
    /// The cycle in which each input is ready, counted from the earliest.
    pub arrivals: &'static [u32],
    /// What the NOT of an AND-NOT adds: a cycle in scalar code on plain x86-64, nothing in vectors.
    pub not_cycles: u32,
    /// How many gates the search may spend to save a cycle of latency.
    pub gates_per_cycle: f64,
}

impl Sbox {
    pub fn inputs(&self) -> usize {
        self.arrivals.len()
    }

    /// What its circuit must compute.
    pub fn signals(&self) -> [Signal; OUTPUTS] {
        let entry = |x: usize| usize::from(self.table[x % self.table.len()] ^ self.table[0]);
        std::array::from_fn(|bit| signal(entry, bit))
    }
}

/// One cipher's S-boxes in one kind of gate.
pub struct Set {
    cipher: &'static str,
    pub arity: Arity,
    pub sboxes: Vec<Sbox>,
}

impl Set {
    pub fn all() -> Vec<Self> {
        let both = |arity| {
            [
                Self { cipher: "des", arity, sboxes: des_sboxes() },
                Self { cipher: "serpent", arity, sboxes: serpent_sboxes(arity) },
            ]
        };
        [Arity::Binary, Arity::Ternary].into_iter().flat_map(both).collect()
    }

    fn gates(&self) -> &'static str {
        match self.arity {
            Arity::Binary => "binary",
            Arity::Ternary => "ternary",
        }
    }

    pub fn name(&self) -> String {
        format!("{}-{}", self.cipher, self.gates())
    }

    pub fn circuits_path(&self) -> PathBuf {
        in_crate(&format!("circuits/{}.txt", self.name()))
    }

    pub fn code_path(&self) -> PathBuf {
        in_crate(&format!("../ciphers/src/ciphers/{}/{}.rs", self.cipher, self.gates()))
    }

    /// Reads one circuit a line, and checks each against its table on every input.
    pub fn parse(&self, text: &str) -> Result<Vec<Circuit>> {
        let mut lines = text.lines();
        let mut next = |sbox: &Sbox| {
            let circuit = Circuit::parse(sbox.inputs(), lines.next()?)?;
            (circuit.output_signals() == sbox.signals()).then_some(circuit)
        };
        let fault = |sbox: &Sbox| {
            let path = self.circuits_path();
            format!("{} has no correct circuit for {}; restore it", path.display(), sbox.name)
                .into()
        };
        self.sboxes.iter().map(|sbox| next(sbox).ok_or_else(|| fault(sbox))).collect()
    }

    pub fn load(&self) -> Result<Vec<Circuit>> {
        let path = self.circuits_path();
        let text = std::fs::read_to_string(&path);
        self.parse(&text.map_err(|error| format!("cannot read {}: {error}", path.display()))?)
    }
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A processor looks ahead over only two or three of the eight S-boxes, so their latency counts too.
fn des_sboxes() -> Vec<Sbox> {
    let sbox = |index| Sbox {
        name: format!("s{}", index + 1),
        table: (0..64).map(|input| des::substitute(index, input)).collect(),
        arrivals: &[0; 6],
        not_cycles: 0,
        gates_per_cycle: 0.3,
    };
    (0..8).map(sbox).collect()
}

/// Serpent's binary circuits also serve the serial modes, whose speed is their latency.
fn serpent_sboxes(arity: Arity) -> Vec<Sbox> {
    let forward = serpent::SBOXES.iter().enumerate().map(|(index, table)| Sbox {
        name: format!("s{index}"),
        table: table.to_vec(),
        // The linear transformation finishes words 1 and 3 first.
        arrivals: &[3, 0, 3, 0],
        not_cycles: u32::from(arity == Arity::Binary),
        gates_per_cycle: if arity == Arity::Binary { 0.7 } else { 0.1 },
    });
    let inverse = serpent::INVERSE_SBOXES.iter().enumerate().map(|(index, table)| Sbox {
        name: format!("inverse{index}"),
        table: table.to_vec(),
        arrivals: &[0; 4],
        not_cycles: 0,
        gates_per_cycle: 0.2,
    });
    forward.chain(inverse).collect()
}
