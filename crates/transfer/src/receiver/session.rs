//! The receiver's side of a session.
//!
//! One thread reads requests and writes files, a second syncs and names them, and a third sends the
//! replies, so that the sender hears pings however long the disk keeps the other two.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Seek, SeekFrom};
use std::net::{Shutdown, SocketAddr};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use cipherlab_common::text::printable;
use cipherlab_common::units::format_size;
use cipherlab_files::system::cores;

use super::commit::{self, Arrival, Settled, Task, cannot_store};
use super::connections::Ticket;
use super::contents::Contents;
use super::folder::Folder;
use super::names::{self, Part};
use super::partial::Partial;
use super::{Event, Receiver};
use crate::channel::{Inbox, Outbox, Role, SessionKeys};
use crate::error::{Error, Result};
use crate::message::{Answer, Attributes, MAX_NAME_LEN, MAX_OPEN_OFFERS, Reply, Request, shown};
use crate::reading::hash_start;

const OVER_THE_LIMIT: &str = "it would exceed the receiver's limit on bytes (--max-bytes)";
/// Of a reason that a sender gives, which goes into the log.
const MAX_REASON_LEN: usize = 500;

/// What a session's threads share.
pub(super) struct Context<'a> {
    pub(super) receiver: &'a Receiver,
    pub(super) sender: SocketAddr,
    pub(super) keys: &'a SessionKeys,
    pub(super) log: &'a (dyn Fn(Event) + Sync),
    replies: mpsc::SyncSender<Reply>,
}

impl Context<'_> {
    /// If the replies cannot be sent the socket gets closed, and the reading thread reports that.
    pub(super) fn reply(&self, reply: Reply) {
        let _ = self.replies.send(reply);
    }
}

pub(super) fn serve(
    receiver: &Receiver,
    ticket: &Ticket,
    keys: &SessionKeys,
    log: &(dyn Fn(Event) + Sync),
) -> Result<()> {
    let (socket, idle_timeout) = (&*ticket.socket, receiver.options.idle_timeout);
    socket.set_read_timeout(Some(idle_timeout))?;
    socket.set_write_timeout(Some(idle_timeout))?;
    let (inbox, outbox) = keys.channel(socket, Role::Receiver)?;
    let (replies, reply_queue) = mpsc::sync_channel(64);
    let context = Context { receiver, sender: ticket.sender, keys, log, replies };
    context.reply(Reply::Welcome { idle_timeout_ms: idle_timeout.as_millis() as u64 });
    thread::scope(|scope| {
        // Owned here, so that leaving early closes the queue and ends the replying thread.
        let context = context;
        thread::Builder::new().spawn_scoped(scope, move || {
            if send_replies(outbox, &reply_queue).is_err() {
                let _ = socket.shutdown(Shutdown::Both);
            }
        })?;
        let outcome = receive_and_commit(&context, inbox);
        context.reply(match &outcome {
            Ok(()) => Reply::Bye,
            Err(error) => Reply::Abort { reason: error.to_string() },
        });
        outcome
    })
}

fn receive_and_commit(context: &Context, inbox: Inbox) -> Result<()> {
    let root = Arc::new(Folder::open_root(&context.receiver.folder)?);
    let (settled, queue) = mpsc::sync_channel(commit::QUEUE_LEN);
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, move || commit::run(context, &queue))?;
        let (offers, latest_folder) = Default::default();
        Session { context, inbox, settled, offers, offer_count: 0, root, latest_folder }.run()
    })
}

fn send_replies(mut outbox: Outbox, queue: &mpsc::Receiver<Reply>) -> Result<()> {
    const PING_INTERVAL: Duration = Duration::from_millis(500);
    loop {
        match queue.recv_timeout(PING_INTERVAL) {
            Ok(reply) => outbox.send(&reply)?,
            Err(mpsc::RecvTimeoutError::Timeout) => outbox.send(&Reply::Ping)?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
        }
        queue.try_iter().try_for_each(|reply| outbox.send(&reply))?;
        outbox.flush()?;
    }
}

struct Session<'a> {
    context: &'a Context<'a>,
    inbox: Inbox<'a>,
    settled: mpsc::SyncSender<Settled>,
    offers: VecDeque<Offer>,
    offer_count: u64,
    root: Arc<Folder>,
    /// Files come folder by folder, so the last one that was opened is kept.
    latest_folder: Option<(Vec<Part>, Arc<Folder>)>,
}

struct Offer {
    number: u64,
    name: Vec<u8>,
    /// With the length that was hashed. It stays locked, so that the hash stays true.
    partial: Option<(Partial, u64)>,
    /// The names of the copies in the answer, and their size.
    copies: Vec<(OsString, u64)>,
}

impl Session<'_> {
    fn run(mut self) -> Result<()> {
        loop {
            match self.inbox.receive()? {
                Request::Ping => {}
                Request::Done => return Ok(()),
                Request::Offer { name, size } => self.answer(name, size)?,
                request => {
                    let offer =
                        self.offers.pop_front().ok_or(Error::Protocol("a file not offered"))?;
                    let name = shown(&offer.name);
                    let task = self.settle(offer, request)?;
                    self.settled.send((name, task)).map_err(|_| Error::Closed)?;
                }
            }
        }
    }

    fn answer(&mut self, name: Vec<u8>, size: Option<u64>) -> Result<()> {
        if name.len() > MAX_NAME_LEN || self.offers.len() >= MAX_OPEN_OFFERS {
            return Err(Error::Protocol("too long a name or too many offers"));
        }
        let (folders, part) = names::split(&name);
        let mut offer = Offer { number: self.offer_count, name, partial: None, copies: Vec::new() };
        let mut answer = Answer::default();
        if let Some(size) = size {
            let folder = self.folder(folders, false).ok();
            if let Some(folder) = &folder {
                self.look_for(folder, &part, size, &mut offer, &mut answer)?;
            }
            let needed = size.saturating_sub(answer.partial.map_or(0, |held| held.len));
            answer.objection = self.objection(folder.as_deref(), needed);
        }
        self.offer_count += 1;
        self.offers.push_back(offer);
        self.context.reply(Reply::Answer(answer));
        Ok(())
    }

    /// Hashes whatever is already here of an offered file.
    fn look_for(
        &self,
        folder: &Arc<Folder>,
        part: &Part,
        size: u64,
        offer: &mut Offer,
        answer: &mut Answer,
    ) -> Result<()> {
        let connections = &self.context.receiver.handle.connections;
        let go_on = || if connections.is_closed() { Err(Error::Cancelled) } else { Ok(()) };
        for (name, file) in folder.copies(part, size) {
            if let Some(held) = hash_start(&file, size, go_on)? {
                answer.copies.push(held);
                offer.copies.push((name, size));
            }
        }
        // An earlier offer of this name lets go only once we have moved on, so waiting is futile.
        let mut in_hand = self.offers.iter().filter_map(|earlier| earlier.partial.as_ref());
        let is_in_hand = in_hand.any(|(partial, _)| partial.is_for(folder, part));
        let patience = (!is_in_hand).then_some(self.context.receiver.options.idle_timeout);
        if let Some(partial) = Partial::find(folder, part, patience) {
            let len = partial.len();
            answer.partial = hash_start(partial.file(), len, go_on)?.filter(|_| len > 0);
            offer.partial = Some((partial, len));
        }
        Ok(())
    }

    /// Spares the sender a transfer that is bound to fail.
    fn objection(&self, folder: Option<&Folder>, needed: u64) -> Option<String> {
        if !self.context.receiver.has_allowance(needed) {
            return Some(OVER_THE_LIMIT.into());
        }
        let free = folder?.free_space().filter(|&free| free < needed)?;
        let (free, needed) = (format_size(free), format_size(needed));
        Some(format!(
            "the receiver's disk is full: it has {free} of space for {needed}; make room there and send again"
        ))
    }

    fn folder(&mut self, parts: Vec<Part>, create: bool) -> io::Result<Arc<Folder>> {
        if let Some((_, folder)) =
            self.latest_folder.as_ref().filter(|(latest, _)| *latest == parts)
        {
            return Ok(Arc::clone(folder));
        }
        let root = Arc::clone(&self.root);
        let folder =
            parts.iter().try_fold(root, |folder, part| folder.child(part, create).map(Arc::new))?;
        self.latest_folder = Some((parts, Arc::clone(&folder)));
        Ok(folder)
    }

    /// The outer error ends the session; the inner one only fails this offer.
    fn settle(&mut self, offer: Offer, request: Request) -> Result<Result<Task, String>> {
        match request {
            Request::Begin { offset, size, attributes } => {
                self.receive_file(offer, offset, size, attributes)
            }
            Request::Keep { copy } => {
                let copy = offer.copies.into_iter().nth(copy);
                let (name, size) = copy.ok_or(Error::Protocol("a copy that was not listed"))?;
                let folder = self.folder(names::split(&offer.name).0, false);
                Ok(folder.map(|folder| Task::Keep { folder, name, size }).map_err(cannot_store))
            }
            Request::MakeFolder { attributes } => {
                let (mut parts, last) = names::split(&offer.name);
                parts.push(last);
                let folder = self.folder(parts, true).map_err(cannot_store);
                Ok(folder.map(|folder| Task::Folder { folder, attributes }))
            }
            Request::Withdraw { reason } => {
                Ok(Err(printable(&reason[..reason.floor_char_boundary(MAX_REASON_LEN)])))
            }
            _ => Err(Error::Protocol("a request out of turn")),
        }
    }

    fn receive_file(
        &mut self,
        offer: Offer,
        offset: u64,
        size: u64,
        attributes: Attributes,
    ) -> Result<Result<Task, String>> {
        let held = offer.partial.as_ref().map_or(0, |(_, len)| *len);
        if offset > size || (offset != 0 && offset != held) {
            return Err(Error::Protocol("a wrong place to resume from"));
        }
        let (folders, part) = names::split(&offer.name);
        let (receiver, len) = (self.context.receiver, size - offset);
        let cipher = self.context.keys.file_cipher(offer.number)?;
        let destination = match receiver.take_allowance(len) {
            false => Err(OVER_THE_LIMIT.into()),
            true => self.destination(offer.partial, folders, &part, offset).map_err(|cause| {
                receiver.return_allowance(len);
                cannot_store(cause)
            }),
        };
        let threads = (cores() / receiver.handle.clients().max(1)).max(1);
        let mut read = |into| Contents::read(&mut self.inbox, &cipher, len, threads, into);
        let partial = match destination {
            Ok(partial) => partial,
            Err(reason) => return read(None).map(|_| Err(reason)),
        };
        let reason = match read(Some(partial.file())) {
            Ok(Contents::Whole(decryption_time)) => {
                let arrival = Arrival {
                    partial,
                    part,
                    attributes,
                    size,
                    resumed_from: offset,
                    decryption_time,
                };
                return Ok(Ok(Task::Finish(arrival)));
            }
            Ok(Contents::Disowned) => {
                partial.discard();
                receiver.return_allowance(len);
                return Ok(Err("it changed or failed while the sender was reading it".into()));
            }
            Ok(Contents::Unwritten(cause)) => Ok(Err(cannot_store(cause))),
            Err(error) => Err(error),
        };
        receiver.return_allowance(size.saturating_sub(partial.len()).min(len));
        partial.abandon();
        reason
    }

    fn destination(
        &mut self,
        held: Option<(Partial, u64)>,
        folders: Vec<Part>,
        part: &Part,
        offset: u64,
    ) -> io::Result<Partial> {
        let Some((partial, _)) = held else {
            return Partial::create(&self.folder(folders, true)?, part);
        };
        partial.file().set_len(offset)?;
        partial.file().seek(SeekFrom::Start(offset))?;
        Ok(partial)
    }
}
