//! The receiving end: accepts connections, admits those that know the passphrase, and serves them.

mod commit;
mod connections;
mod contents;
mod event;
mod folder;
mod names;
mod partial;
mod permissions;
mod refusals;
#[cfg(feature = "fuzzing")]
pub(crate) mod script;
mod session;
mod throttle;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use cipherlab_common::text::printable;
use cipherlab_files::Secret;
use zeroize::Zeroizing;

use self::connections::{Connections, Ticket};
pub use self::event::{Event, Totals};
use self::folder::Folder;
use self::refusals::Refusals;
use self::throttle::Throttles;
use crate::channel::{Role, SessionKeys};
use crate::error::{Error, Result};
use crate::message::Reply;
use crate::{handshake, passphrase};

#[derive(Debug, Clone)]
pub struct Options {
    /// Stop after the first sender that is admitted.
    pub once: bool,
    pub accept_weak: bool,
    pub idle_timeout: Duration,
    /// Counts only senders that have proved the passphrase.
    pub max_connections: usize,
    /// The most bytes to store, from all senders together.
    pub max_bytes: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            once: false,
            accept_weak: false,
            idle_timeout: Duration::from_secs(15),
            max_connections: 256,
            max_bytes: None,
        }
    }
}

pub struct Receiver {
    listener: TcpListener,
    handle: Handle,
    passphrase: Zeroizing<Vec<u8>>,
    /// Opened anew for each sender, since the user may move it away and expect a fresh one.
    folder: PathBuf,
    options: Options,
    throttles: Throttles,
    refusals: Mutex<Refusals>,
    /// What is left of [`Options::max_bytes`].
    allowance: AtomicU64,
}

/// Watches and stops a [`Receiver`] from any thread.
#[derive(Clone)]
pub struct Handle {
    address: SocketAddr,
    connections: Arc<Connections>,
}

impl Handle {
    /// The number of senders that have proved the passphrase and are connected.
    pub fn clients(&self) -> usize {
        self.connections.clients()
    }

    /// Closes every connection and makes [`Receiver::run`] return. Transfers can resume later.
    pub fn stop(&self) {
        if self.connections.close_all() {
            // Only a connection wakes a thread that is waiting for one.
            let mut own = self.address;
            if own.ip().is_unspecified() {
                own.set_ip(if own.is_ipv4() {
                    Ipv4Addr::LOCALHOST.into()
                } else {
                    Ipv6Addr::LOCALHOST.into()
                });
            }
            let _ = TcpStream::connect_timeout(&own, Duration::from_secs(1));
        }
    }
}

impl Receiver {
    /// Listens on `address`, and creates `folder` if need be.
    pub fn bind(address: &str, folder: &Path, secret: &Secret, options: Options) -> Result<Self> {
        let passphrase = passphrase::shared_bytes(secret)?;
        let cannot_listen = |cause: io::Error| match cause.kind() {
            io::ErrorKind::InvalidInput => Error::BadAddress(address.into()),
            _ => Error::Listen { address: printable(address), cause },
        };
        let listener = TcpListener::bind(address).map_err(cannot_listen)?;
        let handle = Handle {
            address: listener.local_addr().map_err(cannot_listen)?,
            connections: Arc::default(),
        };
        Folder::open_root(folder)?;
        connections::make_room(&listener);
        permissions::prepare();
        let allowance = AtomicU64::new(options.max_bytes.unwrap_or(u64::MAX));
        let (folder, (throttles, refusals)) = (folder.into(), Default::default());
        Ok(Self { listener, handle, passphrase, folder, options, throttles, refusals, allowance })
    }

    pub fn address(&self) -> SocketAddr {
        self.handle.address
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Serves senders until stopped. `log` is called from many threads.
    pub fn run(self, log: &(dyn Fn(Event) + Sync)) -> Totals {
        let totals = Mutex::new(Totals::default());
        let log = &|event: Event| {
            lock(&totals).add(&event);
            log(event);
        };
        log(Event::Listening { address: self.address() });
        let this = &self;
        thread::scope(|scope| {
            while !this.handle.connections.is_closed() {
                let Ok((socket, sender)) = this.listener.accept() else {
                    // Out of descriptors, most likely; the handshakes' deadline will free some.
                    thread::sleep(Duration::from_millis(20));
                    continue;
                };
                if let Some(ticket) = this.handle.connections.enter(socket, sender) {
                    // Without a thread the connection is dropped, and its sender can try again.
                    let _ =
                        thread::Builder::new().spawn_scoped(scope, move || this.serve(ticket, log));
                }
            }
        });
        *lock(&totals)
    }

    fn serve(&self, ticket: Ticket, log: &(dyn Fn(Event) + Sync)) {
        let sender = ticket.sender;
        let keys = match self.admit(&ticket) {
            Ok(keys) => keys,
            Err(reason) => {
                let line = lock(&self.refusals).line(reason, Instant::now());
                if let Some(reason) = line {
                    log(Event::Refused { sender, reason, clients: self.handle.clients() });
                }
                return;
            }
        };
        log(Event::Connected {
            sender,
            cipher: keys.suite.to_string(),
            clients: self.handle.clients(),
        });
        let error = session::serve(self, &ticket, &keys, log).err().map(|error| error.to_string());
        drop(ticket);
        log(Event::Disconnected { sender, error, clients: self.handle.clients() });
        if self.options.once {
            self.handle.stop();
        }
    }

    fn admit(&self, ticket: &Ticket) -> Result<SessionKeys, String> {
        let throttle = self.throttles.of(ticket.sender.ip());
        let time_limit = handshake::TIME_LIMIT.min(self.options.idle_timeout);
        let keys = handshake::as_receiver(&ticket.socket, &self.passphrase, time_limit, &throttle)
            .map_err(|error| {
                throttle.record_unconfirmed();
                error.to_string()
            })?;
        let limit = if self.options.once { 1 } else { self.options.max_connections };
        let reason = if keys.suite.warning().is_some() && !self.options.accept_weak {
            format!(
                "{} is a weak cipher; choose another, or start the receiver with --allow-weak",
                keys.suite.cipher()
            )
        } else if !ticket.promote(limit) {
            format!("the limit on connections ({limit}) is reached; try again later")
        } else {
            return Ok(keys);
        };
        if let Ok((_, mut outbox)) = keys.channel(&ticket.socket, Role::Receiver) {
            let _ =
                outbox.send(&Reply::Abort { reason: reason.clone() }).and_then(|()| outbox.flush());
        }
        Err(reason)
    }

    fn has_allowance(&self, bytes: u64) -> bool {
        bytes <= self.allowance.load(Ordering::Relaxed)
    }

    fn take_allowance(&self, bytes: u64) -> bool {
        let take = |left: u64| left.checked_sub(bytes);
        self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok()
    }

    fn return_allowance(&self, bytes: u64) {
        self.allowance.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// One connection's panic must not take down the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
