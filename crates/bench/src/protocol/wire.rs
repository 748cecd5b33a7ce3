//! Jobs as `prepare` lines, and back.

use std::time::Duration;

use cipherlab_ciphers::{Cipher, Mode, Spec};

use super::{Algorithm, Input, Job, Line, Malformed, Operation, Transfer};

impl Job {
    pub fn to_line(&self) -> Line {
        let mut line = Line::new("prepare").with("workload", self.workload());
        if let Some(operation) = self.operation() {
            line = operation.add_to(line);
        }
        if let Some(input) = self.input() {
            line = line.with("input", input.path.display()).with("bytes", input.bytes);
        }
        match self {
            Self::Memory { threads, .. } => line.with("threads", threads),
            Self::KeySetup { generate, .. } => line.with("generate", generate),
            Self::File { operation, folder, buffer, sync, .. } => line
                .with("folder", folder.display())
                .with("buffer", operation.piece_len(*buffer))
                .with("sync", sync),
            Self::Streams { streams, .. } => line.with("streams", streams),
            Self::Packets { interval, calls, .. } => {
                line.with("interval-ns", interval.as_nanos()).with("calls", calls)
            }
            Self::Together { rivals, .. } => {
                line.with_list("rivals", rivals.iter().map(rival_name))
            }
            Self::Transfer(Transfer { scheme, files, folder, .. }) => {
                line.with("scheme", scheme).with("files", files).with("folder", folder.display())
            }
            Self::PublicKey { algorithm, step } => {
                line.with("algorithm", algorithm.name).with("step", step.name())
            }
        }
    }

    pub fn from_line(line: &Line) -> Result<Self, Malformed> {
        let operation = || Operation::from_line(line);
        let input = || Ok(Input { path: line.required("input")?, bytes: line.required("bytes")? });
        let count = |name| line.required(name).map(std::num::NonZeroUsize::get);
        Ok(match line.text("workload").unwrap_or_default() {
            "memory" => Self::Memory {
                operation: operation()?,
                input: input()?,
                threads: count("threads")?,
            },
            "key-setup" => {
                Self::KeySetup { operation: operation()?, generate: line.required("generate")? }
            }
            "file" => Self::File {
                operation: operation()?,
                input: input()?,
                folder: line.required("folder")?,
                buffer: count("buffer")?,
                sync: line.required("sync")?,
            },
            "streams" => Self::Streams {
                operation: operation()?,
                input: input()?,
                streams: count("streams")?,
            },
            "packets" => Self::Packets {
                operation: operation()?,
                input: input()?,
                interval: Duration::from_nanos(line.required("interval-ns")?),
                calls: count("calls")?,
            },
            "together" => {
                Self::Together { operation: operation()?, input: input()?, rivals: rivals(line)? }
            }
            "transfer" => Self::Transfer(Transfer {
                operation: line.text("cipher").map(|_| operation()).transpose()?,
                scheme: line.required("scheme")?,
                input: input()?,
                files: count("files")?,
                folder: line.required("folder")?,
            }),
            "public-key" => {
                let algorithm: Algorithm = line.required("algorithm")?;
                let step = algorithm.steps.iter().find(|s| Some(s.name()) == line.text("step"));
                Self::PublicKey { algorithm, step: *step.ok_or_else(|| line.invalid("step"))? }
            }
            _ => return Err(line.invalid("workload")),
        })
    }
}

impl Operation {
    fn add_to(&self, line: Line) -> Line {
        line.with("cipher", self.cipher.family().name())
            .with("key-bits", self.cipher.key_bits())
            .with_some("effective-bits", self.cipher.effective_bits())
            .with("block-bytes", self.block_len())
            .with("mode", self.mode.name())
            .with("direction", self.direction.name())
            .with_some("backend", self.backend.map(|backend| backend.name()))
            .with("key", hex::encode(&self.key))
            .with("iv", hex::encode(&self.iv))
    }

    fn from_line(line: &Line) -> Result<Self, Malformed> {
        let family: String = line.required("cipher")?;
        let mut cipher =
            cipher(&family, line.required("key-bits")?).ok_or_else(|| line.invalid("cipher"))?;
        if let Some(bits) = line.optional("effective-bits")? {
            cipher =
                cipher.with_effective_bits(bits).map_err(|_| line.invalid("effective-bits"))?;
        }
        let mode = line.required("mode")?;
        // Foreign code is handed pointers to these, so their lengths are checked on the way in.
        let sized = |name, len| {
            Some(line.bytes(name)?).filter(|bytes| bytes.len() == len).ok_or(line.invalid(name))
        };
        Ok(Self {
            cipher,
            mode,
            direction: line.required("direction")?,
            backend: line.optional("backend")?,
            key: sized("key", cipher.key_len_in(mode))?,
            iv: sized("iv", cipher.iv_len(mode))?,
        })
    }
}

fn cipher(family: &str, key_bits: usize) -> Option<Cipher> {
    family.parse::<Spec>().ok()?.cipher().family().cipher(key_bits / 8).ok()
}

fn rival_name((cipher, mode): &(Cipher, Mode)) -> String {
    format!("{}:{}:{}", cipher.family().name(), cipher.key_bits(), mode.name())
}

fn rivals(line: &Line) -> Result<Vec<(Cipher, Mode)>, Malformed> {
    let rival = |name: &String| {
        let [family, bits, mode] = name.split(':').collect::<Vec<_>>()[..] else { return None };
        Some((cipher(family, bits.parse().ok()?)?, mode.parse().ok()?))
    };
    let names = line.list::<String>("rivals")?;
    names.iter().map(rival).collect::<Option<_>>().ok_or_else(|| line.invalid("rivals"))
}

#[cfg(test)]
mod tests {
    use cipherlab_ciphers::{Backend, Direction, catalogue};

    use super::*;
    use crate::protocol::{Scheme, Step};

    fn assert_round_trip(job: Job) {
        let line = job.to_line().to_string().parse().unwrap();
        assert_eq!(Job::from_line(&line), Ok(job));
    }

    #[test]
    fn every_cipher_and_mode_survives_the_trip() {
        for family in catalogue() {
            for (key_len, mode) in
                family.key_lens().iter().flat_map(|len| family.modes().map(move |mode| (len, mode)))
            {
                let cipher = family.cipher(key_len).unwrap();
                let operation = Operation::new(cipher, mode, Direction::Decrypt, 7);
                assert_round_trip(Job::KeySetup { operation, generate: true });
            }
        }
    }

    #[test]
    fn every_workload_survives_the_trip() {
        let aes = cipher("aes", 192).unwrap();
        let operation =
            || Operation::new(aes, Mode::Cbc, Direction::Encrypt, 1).on(Some(Backend::Portable));
        let input = || Input { path: "my files/é.txt".into(), bytes: 99 };
        let transfer = |operation, scheme| {
            Job::Transfer(Transfer {
                operation,
                scheme,
                input: input(),
                files: 3,
                folder: "x".into(),
            })
        };
        let interval = Duration::from_millis(20);
        [
            Job::Memory { operation: operation(), input: input(), threads: 2 },
            Job::File {
                operation: operation(),
                input: input(),
                folder: "out".into(),
                buffer: 64,
                sync: true,
            },
            Job::Streams { operation: operation(), input: input(), streams: 256 },
            Job::Packets { operation: operation(), input: input(), interval, calls: 5 },
            Job::Together {
                operation: operation(),
                input: input(),
                rivals: vec![(aes, Mode::Gcm)],
            },
            transfer(Some(operation()), Scheme::Study),
            transfer(None, Scheme::Sealed),
            Job::PublicKey { algorithm: Algorithm::ALL[0], step: Step::Sign },
        ]
        .into_iter()
        .for_each(assert_round_trip);
    }

    #[test]
    fn a_key_of_the_wrong_length_is_refused() {
        let operation =
            Operation::new(cipher("aes", 128).unwrap(), Mode::Ctr, Direction::Encrypt, 1);
        let line = Job::KeySetup { operation, generate: false }.to_line();
        let line = line.without(&["key"]).with("key", "00");
        assert_eq!(Job::from_line(&line), Err(line.invalid("key")));
    }
}
