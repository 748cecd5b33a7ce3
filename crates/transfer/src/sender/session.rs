//! The sender's side of a session: offering items, settling each, and collecting the verdicts.

use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use cipherlab_common::Progress;
use cipherlab_common::text::printable;
use cipherlab_common::units::format_size;
use cipherlab_files::system::{cores, open_regular};
use cipherlab_files::{Sink, Source};

use super::inventory::Item;
use super::{Delivery, FileReport};
use crate::channel::{Outbox, SessionKeys};
use crate::error::{Error, Result};
use crate::message::{Answer, Attributes, Held, MAX_OPEN_OFFERS, Reply, Request, shown};
use crate::reading::{Stretch, hash_start};

pub(super) struct Session<'a> {
    socket: &'a TcpStream,
    keys: &'a SessionKeys,
    outbox: Outbox<'a>,
    replies: mpsc::Receiver<Result<Reply>>,
    progress: &'a dyn Progress,
    record: &'a mut dyn FnMut(FileReport),
    answers: VecDeque<Answer>,
    /// Settled items that await their verdict, and whether each is a folder.
    settled: VecDeque<(FileReport, bool)>,
    ping_interval: Duration,
    last_ping: Instant,
    /// Whether the listening thread has passed on its last reply.
    ended: bool,
}

/// How an item was settled, or why it was withdrawn, and the time spent encrypting it.
type Settlement = (Result<Delivery, String>, Duration);

impl<'a> Session<'a> {
    pub(super) fn new(
        socket: &'a TcpStream,
        keys: &'a SessionKeys,
        outbox: Outbox<'a>,
        replies: mpsc::Receiver<Result<Reply>>,
        idle_timeout: Duration,
        progress: &'a dyn Progress,
        record: &'a mut dyn FnMut(FileReport),
    ) -> Self {
        Self {
            socket,
            keys,
            outbox,
            replies,
            progress,
            record,
            answers: VecDeque::new(),
            settled: VecDeque::new(),
            ping_interval: (idle_timeout / 4).min(Duration::from_secs(1)),
            last_ping: Instant::now(),
            ended: false,
        }
    }

    pub(super) fn run(mut self, items: &[Item]) -> Result<()> {
        let outcome = self.deliver(items);
        let _ = self.socket.shutdown(Shutdown::Both);
        // Verdicts may be waiting, and a failed write says less than what the listener saw.
        let mut last_words = Ok(());
        while last_words.is_ok() && !self.ended {
            last_words = self.take_reply(true).map(drop);
        }
        match (outcome, last_words) {
            (Err(Error::Closed), Err(reason)) => Err(reason),
            (outcome, _) => outcome,
        }
    }

    fn deliver(&mut self, items: &[Item]) -> Result<()> {
        let mut offered = 0;
        for (number, item) in items.iter().enumerate() {
            // Offers go out half a window at a time, to share packets and wake-ups.
            if offered - number <= MAX_OPEN_OFFERS / 2 {
                for ahead in items[offered..].iter().take(MAX_OPEN_OFFERS - (offered - number)) {
                    self.outbox
                        .send(&Request::Offer { name: ahead.name.clone(), size: ahead.size })?;
                    offered += 1;
                }
            }
            let answer = self.next_answer()?;
            let mut size = 0;
            let (outcome, encryption_time) = match item.size {
                Some(_) => self.settle_file(item, number as u64, &answer, &mut size)?,
                None => self.settle_folder(item)?,
            };
            let report = FileReport { name: shown(&item.name), size, encryption_time, outcome };
            self.settled.push_back((report, item.size.is_none()));
            self.keep_alive()?;
        }
        self.outbox.send(&Request::Done)?;
        self.outbox.flush()?;
        while !self.ended {
            // Once every verdict is in, a lost farewell changes nothing.
            self.take_reply(true)
                .or_else(|error| self.settled.is_empty().then_some(true).ok_or(error))?;
        }
        if self.settled.is_empty() { Ok(()) } else { Err(Error::Protocol("an early farewell")) }
    }

    /// Also waits while too many verdicts are outstanding, so that replies never back up.
    fn next_answer(&mut self) -> Result<Answer> {
        while self.take_reply(false)? {}
        loop {
            if self.settled.len() < MAX_OPEN_OFFERS
                && let Some(answer) = self.answers.pop_front()
            {
                return Ok(answer);
            }
            self.outbox.flush()?;
            self.take_reply(true)?;
        }
    }

    /// Handles one reply, and returns whether there was one.
    fn take_reply(&mut self, wait: bool) -> Result<bool> {
        let reply = match self.replies.try_recv() {
            Err(mpsc::TryRecvError::Empty) if !wait => return Ok(false),
            Err(_) => self.replies.recv().unwrap_or(Err(Error::Closed)),
            Ok(reply) => reply,
        };
        self.ended = matches!(reply, Err(_) | Ok(Reply::Bye));
        match reply? {
            Reply::Answer(answer) if self.answers.len() < MAX_OPEN_OFFERS => {
                self.answers.push_back(answer)
            }
            Reply::Stored { renamed } => self.conclude(Ok(renamed.as_deref().map(printable)))?,
            Reply::Failed { reason } => self.conclude(Err(printable(&reason)))?,
            Reply::Bye => {}
            _ => return Err(Error::Protocol("a reply out of turn")),
        }
        Ok(true)
    }

    fn conclude(&mut self, verdict: Result<Option<String>, String>) -> Result<()> {
        let (mut report, is_folder) =
            self.settled.pop_front().ok_or(Error::Protocol("a verdict on nothing"))?;
        report.outcome =
            report.outcome.and_then(|delivery| Ok(Delivery { renamed: verdict?, ..delivery }));
        match &report.outcome {
            Ok(Delivery { renamed: Some(renamed), .. }) if is_folder => {
                self.progress.notice(&format!("the folder {} was saved as {renamed}", report.name));
            }
            Ok(_) if is_folder => {}
            _ => (self.record)(report),
        }
        Ok(())
    }

    /// Shows the receiver that a silence is work, and notices a cancellation.
    fn keep_alive(&mut self) -> Result<()> {
        if self.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if self.last_ping.elapsed() >= self.ping_interval {
            self.outbox.send(&Request::Ping)?;
            self.outbox.flush()?;
            self.last_ping = Instant::now();
        }
        Ok(())
    }

    fn withdraw(&mut self, reason: String) -> Result<Settlement> {
        self.outbox.send(&Request::Withdraw { reason: reason.clone() })?;
        Ok((Err(reason), Duration::ZERO))
    }

    fn settle_folder(&mut self, item: &Item) -> Result<Settlement> {
        let attributes = item.path.metadata().as_ref().map(Attributes::of).unwrap_or_default();
        self.outbox.send(&Request::MakeFolder { attributes })?;
        Ok((Ok(Delivery::default()), Duration::ZERO))
    }

    /// Also sets `size`, which may have changed since the offer.
    fn settle_file(
        &mut self,
        item: &Item,
        number: u64,
        answer: &Answer,
        size: &mut u64,
    ) -> Result<Settlement> {
        let opened = open_regular(&item.path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = match opened {
            Ok(opened) => opened,
            Err(cause) => return self.withdraw(format!("cannot be read: {cause}")),
        };
        *size = metadata.len();
        if let Some(copy) = self.find_copy(&file, *size, &answer.copies)? {
            self.outbox.send(&Request::Keep { copy })?;
            self.progress.advance(*size);
            return Ok((
                Ok(Delivery { already_there: true, ..Delivery::default() }),
                Duration::ZERO,
            ));
        }
        if let Some(objection) = &answer.objection {
            return self.withdraw(printable(objection));
        }
        let offset = match answer.partial {
            Some(partial) => self.resume_point(item, &file, partial)?,
            None => 0,
        };
        match (&file).seek(SeekFrom::Start(offset)) {
            Ok(_) => self.send_contents(&file, &metadata, number, offset.min(*size)),
            Err(cause) => self.withdraw(format!("cannot be read: {cause}")),
        }
    }

    fn find_copy(&mut self, file: &File, size: u64, copies: &[Held]) -> Result<Option<usize>> {
        if copies.is_empty() {
            return Ok(None);
        }
        let ours = hash_start(file, size, || self.keep_alive())?;
        Ok(copies.iter().position(|&copy| Some(copy) == ours))
    }

    fn resume_point(&mut self, item: &Item, file: &File, partial: Held) -> Result<u64> {
        let name = shown(&item.name);
        if hash_start(file, partial.len, || self.keep_alive())? != Some(partial) {
            self.progress
                .notice(&format!("{name} has changed since it was interrupted; sending all of it"));
            return Ok(0);
        }
        let (len, size) = (partial.len, format_size(partial.len));
        self.progress.notice(&format!("resuming {name} from byte {len} ({size})"));
        self.progress.advance(len);
        Ok(len)
    }

    fn send_contents(
        &mut self,
        file: &File,
        before: &Metadata,
        number: u64,
        offset: u64,
    ) -> Result<Settlement> {
        let (size, attributes) = (before.len(), Attributes::of(before));
        self.outbox.send(&Request::Begin { offset, size, attributes })?;
        let mut contents = Stretch::new(file, size - offset);
        // The receiver counts on the length announced, so a file that falls short is filled up.
        let filled = (&mut contents).chain(io::repeat(0)).take(size - offset);
        let sealed = self.keys.file_cipher(number)?.seal_stream(
            &mut Source::stream(filled, self.progress),
            &mut Sink::stream(&mut self.outbox.writer),
            cores(),
        );
        let encryption_time = sealed.map_err(|error| match error {
            cipherlab_files::Error::Write { cause, .. } => Error::from(cause),
            other => other.into(),
        })?;
        let is_same = |now: Metadata| now.len() == size && Attributes::of(&now) == attributes;
        let outcome = match contents.check() {
            _ if !file.metadata().is_ok_and(is_same) => {
                Err("it changed while it was being sent; send it again".into())
            }
            Err(cause) => Err(format!("cannot be read: {cause}")),
            Ok(()) => Ok(Delivery { resumed_from: offset, ..Delivery::default() }),
        };
        self.outbox.send(&Request::End { intact: outcome.is_ok() })?;
        Ok((outcome, encryption_time))
    }
}
