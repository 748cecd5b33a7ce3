//! The sending end: connects, proves the passphrase, and delivers files and folders.

mod inventory;
mod session;

use std::io;
use std::net::{Ipv6Addr, Shutdown, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use cipherlab_common::text::printable;
use cipherlab_common::{Progress, Unit};
use cipherlab_files::Secret;
use cipherlab_files::sealed::Suite;

use self::inventory::Item;
use self::session::Session;
use crate::channel::{Inbox, Role};
use crate::error::{Error, Result};
use crate::message::{MAX_OPEN_OFFERS, Reply};
use crate::{DEFAULT_PORT, handshake, passphrase};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The sender waits this much longer than the receiver does, to hear the receiver's reason.
const EXTRA_PATIENCE: Duration = Duration::from_secs(2);

/// What became of one file. Its text is safe to print.
#[derive(Debug, Clone)]
pub struct FileReport {
    pub name: String,
    pub size: u64,
    /// The time inside the cipher, added up over the threads.
    pub encryption_time: Duration,
    pub outcome: Result<Delivery, String>,
}

/// A file that the receiver has on disk, complete and verified.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Delivery {
    /// Its name there, if that had to differ.
    pub renamed: Option<String>,
    /// The bytes that were left from an interrupted transfer, and so not sent again.
    pub resumed_from: u64,
    /// Whether the receiver had all of it before.
    pub already_there: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Summary {
    pub sent: usize,
    pub already_there: usize,
    pub failed: usize,
    /// Bytes of contents that crossed the network, in the files that were sent.
    pub bytes: u64,
    pub encryption_time: Duration,
    pub elapsed: Duration,
}

impl Summary {
    pub fn mean_encryption_time(&self) -> Option<Duration> {
        (self.sent > 0).then(|| self.encryption_time.div_f64(self.sent as f64))
    }

    fn add(&mut self, report: &FileReport) {
        match &report.outcome {
            Err(_) => self.failed += 1,
            Ok(delivery) if delivery.already_there => self.already_there += 1,
            Ok(delivery) => {
                self.sent += 1;
                self.bytes += report.size - delivery.resumed_from;
                self.encryption_time += report.encryption_time;
            }
        }
    }
}

/// Sends `paths` to the receiver at `address`, calling `report` as each file's fate is known.
///
/// A file that fails does not stop the others, so check [`Summary::failed`]. After an error, the
/// same call resumes.
pub fn send(
    address: &str,
    paths: &[PathBuf],
    secret: &Secret,
    suite: Suite,
    progress: &dyn Progress,
    report: &dyn Fn(&FileReport),
) -> Result<Summary> {
    let passphrase = passphrase::shared_bytes(secret)?;
    let start = Instant::now();
    let mut summary = Summary::default();
    let mut record = |file: FileReport| {
        summary.add(&file);
        report(&file);
    };
    let items = inventory::take(paths, progress, &mut record);
    if !items.is_empty() {
        let socket = connect(address)?;
        let total = items.iter().filter_map(|item| item.size).fold(0, u64::saturating_add);
        progress.begin("Sending", Some(total), Unit::Bytes);
        deliver(&socket, &items, &passphrase, suite, progress, &mut record)
            .map_err(|error| if progress.is_cancelled() { Error::Cancelled } else { error })?;
    }
    Ok(Summary { elapsed: start.elapsed(), ..summary })
}

fn connect(address: &str) -> Result<TcpStream> {
    let failed = |cause| Error::Connect { address: printable(address), cause };
    let has_port = address.contains(':') && address.parse::<Ipv6Addr>().is_err();
    let candidates = match has_port {
        true => address.to_socket_addrs(),
        false => (address, DEFAULT_PORT).to_socket_addrs(),
    };
    let candidates = candidates.map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidInput => Error::BadAddress(address.into()),
        _ => failed(cause),
    })?;
    let mut cause = io::ErrorKind::NotFound.into();
    for candidate in candidates {
        match TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT) {
            Ok(socket) => return Ok(socket),
            Err(error) => cause = error,
        }
    }
    Err(failed(cause))
}

fn deliver(
    socket: &TcpStream,
    items: &[Item],
    passphrase: &[u8],
    suite: Suite,
    progress: &dyn Progress,
    record: &mut dyn FnMut(FileReport),
) -> Result<()> {
    let keys = handshake::as_sender(socket, passphrase, suite)?;
    let (mut inbox, outbox) = keys.channel(socket, Role::Sender)?;
    socket.set_read_timeout(Some(handshake::TIME_LIMIT))?;
    let idle_timeout = match inbox.receive()? {
        Reply::Welcome { idle_timeout_ms } => Duration::from_millis(idle_timeout_ms),
        Reply::Abort { reason } => return Err(Error::Refused(printable(&reason))),
        _ => return Err(Error::Protocol("a reply before its welcome")),
    };
    socket.set_read_timeout(Some(idle_timeout + EXTRA_PATIENCE))?;
    // An honest receiver never fills this: a window each of answers and verdicts, and a farewell.
    let (forward, replies) = mpsc::sync_channel(2 * MAX_OPEN_OFFERS + 1);
    thread::scope(|scope| {
        scope.spawn(move || {
            listen(&mut inbox, &forward, progress);
            // Frees the other thread, if it is stuck writing to a receiver that has gone.
            let _ = socket.shutdown(Shutdown::Both);
        });
        Session::new(socket, &keys, outbox, replies, idle_timeout, progress, record).run(items)
    })
}

/// Passes on the receiver's replies, up to its last or the first error. The receiver pings while it
/// has nothing to say, so silence means that it is gone.
fn listen(inbox: &mut Inbox, forward: &mpsc::SyncSender<Result<Reply>>, progress: &dyn Progress) {
    loop {
        let reply = match inbox.receive() {
            _ if progress.is_cancelled() => Err(Error::Cancelled),
            Ok(Reply::Ping) => continue,
            Ok(Reply::Abort { reason }) => Err(Error::Aborted(printable(&reason))),
            other => other,
        };
        let is_last = matches!(reply, Err(_) | Ok(Reply::Bye));
        if forward.send(reply).is_err() || is_last {
            return;
        }
    }
}
