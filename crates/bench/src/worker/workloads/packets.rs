//! `packets`: short frames in real time, from several calls that each have their own key object.
//!
//! The thread sleeps between frames, as a media server's does, so a frame meets the cold caches and
//! dozing core that a tight loop hides.

use std::thread;
use std::time::{Duration, Instant};

use sha2::Sha256;

use super::buffer::{Buffer, check_size};
use super::{Case, Subject};
use crate::protocol::{Input, Sample};
use crate::worker::Result;
use crate::worker::meter::Meter;
use crate::worker::providers::Engine;

pub struct Packets {
    subject: Subject,
    calls: Vec<Box<dyn Engine>>,
    input: Input,
    /// From one call's frame to the next call's.
    spacing: Duration,
}

impl Packets {
    pub fn new(subject: Subject, input: Input, interval: Duration, calls: usize) -> Result<Self> {
        check_size(&input, calls)?;
        let spacing = interval.div_f64(calls as f64);
        let calls = (0..calls).map(|_| subject.provider.engine(&subject.operation));
        Ok(Self { calls: calls.collect::<Result<_>>()?, subject, input, spacing })
    }

    /// One frame of every call, untimed. A call's first frame may complete a lazy key schedule.
    fn first_frames(&mut self) -> Result<Vec<Buffer>> {
        let first_frame = |engine: &mut Box<dyn Engine>| {
            let mut frame = Buffer::load(&self.subject, Some(&self.input))?;
            frame.process(&mut **engine, &self.subject.operation.iv).map(|()| frame)
        };
        self.calls.iter_mut().map(first_frame).collect()
    }
}

impl Case for Packets {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        self.first_frames()?[0].hash_into(output);
        Ok(())
    }

    fn run(&mut self, intervals: u64) -> Result<Sample> {
        let mut frames = self.first_frames()?;
        let mut latencies = Vec::new();
        let mut meter = Meter::new();
        meter.time(|| {
            let mut due = Instant::now();
            for _ in 0..intervals {
                for (engine, frame) in self.calls.iter_mut().zip(&mut frames) {
                    due += self.spacing;
                    thread::sleep(due.saturating_duration_since(Instant::now()));
                    let start = Instant::now();
                    frame.process(&mut **engine, &self.subject.operation.iv)?;
                    latencies.push(start.elapsed());
                }
            }
            Ok(())
        })?;
        Ok(Sample { latencies, ..meter.finish() })
    }
}
