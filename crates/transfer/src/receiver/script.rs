//! The fuzzer's way in: a sender that holds the session's keys and says whatever a script says.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::thread;

use cipherlab_common::Silent;
use cipherlab_files::sealed::Suite;
use cipherlab_files::{RawKey, Secret, Sink, Source};

use super::{Event, Options, Receiver, session};
use crate::channel::{Role, SessionKeys};
use crate::error::{Error, Result};

/// Serves one scripted connection into `folder`.
///
/// A line of JSON is sealed as a message, and one such as `0:text` as the contents of that offer.
/// Any other line is sent as it is. A script that starts with `CLAB` is a handshake instead.
pub fn receive_script(folder: &Path, script: &[u8], log: &(dyn Fn(Event) + Sync)) -> Result<()> {
    let secret = Secret::Key(RawKey::new(&[0; 32]));
    let receiver = Receiver::bind("127.0.0.1:0", folder, &secret, Options::default())?;
    let client = TcpStream::connect(receiver.address())?;
    let (socket, sender) = receiver.listener.accept()?;
    let ticket = receiver.handle.connections.enter(socket, sender).ok_or(Error::Closed)?;
    let keys = &SessionKeys { suite: Suite::default(), chunk_size: 16, master_key: [0; 32].into() };
    let is_handshake = script.starts_with(b"CLAB");
    thread::scope(|scope| {
        scope.spawn(|| {
            // The receiver may hang up at any point, and is right to.
            if is_handshake {
                let _ = (&client).write_all(script);
            } else {
                let _ = perform(script, &client, keys);
            }
            let _ = client.shutdown(Shutdown::Write);
            let _ = io::copy(&mut &client, &mut io::sink());
        });
        if is_handshake {
            receiver.serve(ticket, log);
        } else {
            let _ = session::serve(&receiver, &ticket, keys, log);
            drop(ticket);
        }
    });
    Ok(())
}

fn perform(script: &[u8], socket: &TcpStream, keys: &SessionKeys) -> Result<()> {
    let (_, mut outbox) = keys.channel(socket, Role::Sender)?;
    for line in script.split(|&byte| byte == b'\n') {
        if let [digit @ b'0'..=b'9', b':', contents @ ..] = line {
            let (mut source, mut sink) =
                (Source::stream(contents, &Silent), Sink::stream(&mut outbox.writer));
            keys.file_cipher((digit - b'0').into())?.seal_stream(&mut source, &mut sink, 1)?;
        } else if let Ok(message) = serde_json::from_slice::<serde_json::Value>(line) {
            outbox.send(&message)?;
        } else {
            outbox.writer.write_all(line)?;
        }
    }
    outbox.flush()
}
