//! Making settled offers durable and giving the verdicts, while the next files arrive.

use std::fs::File;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::Event;
use super::folder::{Folder, Placement};
use super::names::Part;
use super::partial::Partial;
use super::session::Context;
use crate::message::{Attributes, Reply};

/// Each waiting file is held open, so this bounds a connection's descriptors.
pub(super) const QUEUE_LEN: usize = 16;

/// A settled offer: its name as offered, and what is left to do or why it failed.
pub(super) type Settled = (String, Result<Task, String>);

pub(super) enum Task {
    Finish(Arrival),
    Keep { saved_as: String, size: u64 },
    Folder { folder: Arc<Folder>, attributes: Attributes },
}

/// A file whose every byte has been verified and written.
pub(super) struct Arrival {
    pub(super) partial: Partial,
    pub(super) part: Part,
    pub(super) attributes: Attributes,
    pub(super) size: u64,
    pub(super) resumed_from: u64,
    pub(super) decryption_time: Duration,
}

/// Works until `queue` closes. Files that wait together share one sync of their folder.
pub(super) fn run(context: &Context, queue: &mpsc::Receiver<Settled>) {
    while let Ok(first) = queue.recv() {
        let mut changed = Vec::new();
        let group = std::iter::once(first).chain(queue.try_iter().take(QUEUE_LEN));
        let verdicts: Vec<_> =
            group.map(|settled| conclude(context, settled, &mut changed)).collect();
        changed.dedup_by(|a, b| Arc::ptr_eq(a, b));
        changed.iter().for_each(|folder| folder.sync());
        for (event, reply) in verdicts {
            event.into_iter().for_each(context.log);
            context.reply(reply);
        }
    }
}

fn conclude(
    context: &Context,
    (name, task): Settled,
    changed: &mut Vec<Arc<Folder>>,
) -> (Option<Event>, Reply) {
    let (sender, clients) = (context.sender, context.receiver.handle.clients());
    let stored =
        |saved_as: &str| Reply::Stored { renamed: (saved_as != name).then(|| saved_as.into()) };
    let arrival = match task {
        Ok(Task::Finish(arrival)) => arrival,
        Ok(Task::Folder { folder, attributes }) => {
            folder.set_modified(attributes);
            return (None, stored(folder.own_name()));
        }
        Ok(Task::Keep { saved_as, size }) => {
            let reply = stored(&saved_as);
            return (Some(Event::AlreadyHere { sender, name, saved_as, size, clients }), reply);
        }
        Err(reason) => {
            let reply = Reply::Failed { reason: reason.clone() };
            return (Some(Event::Failed { sender, name, reason, clients }), reply);
        }
    };
    let Arrival { partial, part, attributes, size, resumed_from, decryption_time } = arrival;
    let folder = Arc::clone(&partial.folder);
    let placed =
        make_durable(partial.file(), attributes).and_then(|()| folder.place(&partial, &part, size));
    changed.push(Arc::clone(&folder));
    let task = match placed {
        Ok(Placement::New(saved_as)) => {
            let saved_as = folder.shown(&saved_as);
            let (reply, cipher) = (stored(&saved_as), context.keys.suite.to_string());
            let decryption_seconds = decryption_time.as_secs_f64();
            let event = Event::Received {
                sender,
                name,
                saved_as,
                cipher,
                size,
                resumed_from,
                decryption_seconds,
                clients,
            };
            return (Some(event), reply);
        }
        Ok(Placement::Existing(twin)) => Ok(Task::Keep { saved_as: folder.shown(&twin), size }),
        Err(cause) => Err(cannot_store(&cause)),
    };
    // After a failed sync the cache may hold bytes that the disk does not, so nothing can resume.
    partial.discard();
    context.receiver.return_allowance(size - resumed_from);
    conclude(context, (name, task), changed)
}

pub(super) fn cannot_store(cause: &io::Error) -> String {
    use io::ErrorKind::*;
    let advice = match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; make room there and send again",
        _ => "",
    };
    format!("the receiver cannot store it: {cause}{advice}")
}

/// Attributes that the file system cannot hold are no reason to lose the file.
fn make_durable(file: &File, attributes: Attributes) -> io::Result<()> {
    #[cfg(unix)]
    if attributes.executable {
        use std::os::unix::fs::PermissionsExt;
        let mode = file.metadata()?.permissions().mode();
        // Whoever the umask lets read it may run it.
        let _ = file.set_permissions(PermissionsExt::from_mode(mode | (mode & 0o444) >> 2));
    }
    if let Some(time) = attributes.modified() {
        let _ = file.set_modified(time);
    }
    file.sync_all()
}
