//! A sender that knows the passphrase but says what `cipherlab send` never would.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::thread;

use cipherlab_common::Silent;
use cipherlab_files::sealed::Suite;
use cipherlab_files::{Password, Secret, Sink, Source};

use crate::channel::{Inbox, Outbox, Role, SessionKeys};
use crate::message::{Attributes, MAX_NAME_LEN, MAX_OPEN_OFFERS, Reply, Request};
use crate::{Handle, Options, Receiver, handshake};

struct Client<'a> {
    keys: &'a SessionKeys,
    inbox: Inbox<'a>,
    outbox: Outbox<'a>,
    offers: u64,
}

impl Client<'_> {
    fn offer(&mut self, name: &[u8]) {
        self.outbox.send(&Request::Offer { name: name.into(), size: Some(4) }).unwrap();
        self.offers += 1;
    }

    fn deliver(&mut self, name: &[u8], offset: u64, intact: bool) -> Reply {
        self.offer(name);
        self.outbox
            .send(&Request::Begin { offset, size: 4, attributes: Attributes::default() })
            .unwrap();
        let cipher = self.keys.file_cipher(self.offers - 1).unwrap();
        let mut contents = Source::stream(&b"data"[..], &Silent);
        cipher.seal_stream(&mut contents, &mut Sink::stream(&mut self.outbox.writer), 1).unwrap();
        self.outbox.send(&Request::End { intact }).unwrap();
        self.verdict()
    }

    fn verdict(&mut self) -> Reply {
        self.outbox.flush().unwrap();
        loop {
            match self.inbox.receive().unwrap() {
                Reply::Welcome { .. } | Reply::Answer(_) | Reply::Ping => {}
                verdict => return verdict,
            }
        }
    }
}

/// Stops the receiver even when an assertion fails.
struct StopOnDrop(Handle);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

fn connect<const N: usize>(folder: &Path, test: impl FnOnce([Client; N])) {
    let secret = Secret::Password(Password::new("passphrase"));
    let receiver = Receiver::bind("127.0.0.1:0", folder, &secret, Options::default()).unwrap();
    let address = receiver.address();
    thread::scope(|scope| {
        let _stop = StopOnDrop(receiver.handle());
        scope.spawn(|| receiver.run(&drop));
        let sessions = [(); N].map(|()| {
            let socket = TcpStream::connect(address).unwrap();
            let keys = handshake::as_sender(&socket, b"passphrase", Suite::default()).unwrap();
            socket.set_read_timeout(None).unwrap();
            (socket, keys)
        });
        test(sessions.each_ref().map(|(socket, keys)| {
            let (inbox, outbox) = keys.channel(socket, Role::Sender).unwrap();
            Client { keys, inbox, outbox, offers: 0 }
        }));
    });
}

#[test]
fn hostile_names_are_mapped_into_the_folder_and_reported() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("inbox");
    let dots = if cfg!(windows) { "_.._" } else { "_.." };
    let long = "x".repeat(300);
    connect(&folder, |[mut client]| {
        for (name, expected) in [
            ("../escaped", format!("{dots}/escaped")),
            ("a/../../escaped", format!("a/{dots}/{dots}/escaped")),
            ("/absolute//./name", "absolute/name".into()),
            ("", "unnamed".into()),
            ("nul\0byte", "nul_byte".into()),
            (".CIPHERLAB-0.part", "_.CIPHERLAB-0.part".into()),
            (&long, long[..255].into()),
        ] {
            let verdict = client.deliver(name.as_bytes(), 0, true);
            assert!(
                matches!(&verdict, Reply::Stored { renamed: Some(to) } if *to == expected),
                "{verdict:?}"
            );
            assert_eq!(fs::read(folder.join(expected)).unwrap(), b"data");
        }
    });
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 1);
}

#[test]
fn a_disowned_file_and_broken_rules_leave_nothing() {
    let folder = tempfile::tempdir().unwrap();
    connect(folder.path(), |[mut disowning, mut skipping, mut verbose, mut greedy]| {
        assert!(matches!(disowning.deliver(b"a", 0, false), Reply::Failed { .. }));
        assert!(matches!(skipping.deliver(b"b", 2, true), Reply::Abort { .. }));
        verbose.offer(&[b'c'; MAX_NAME_LEN + 1]);
        assert!(matches!(verbose.verdict(), Reply::Abort { .. }));
        (0..=MAX_OPEN_OFFERS).for_each(|_| greedy.offer(b"d"));
        assert!(matches!(greedy.verdict(), Reply::Abort { .. }));
    });
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_hundred_open_sessions_deliver_one_file_only_once() {
    let folder = tempfile::tempdir().unwrap();
    connect(folder.path(), |clients: [Client; 100]| {
        thread::scope(|scope| {
            for mut client in clients {
                scope.spawn(move || {
                    assert!(matches!(
                        client.deliver(b"same", 0, true),
                        Reply::Stored { renamed: None }
                    ));
                });
            }
        });
    });
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
