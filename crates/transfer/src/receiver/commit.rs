//! Making settled offers durable and giving the verdicts, while the next files arrive.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::Event;
use super::folder::{Folder, Placement};
use super::names::Part;
use super::partial::Partial;
use super::permissions;
use super::session::Context;
use crate::message::{Attributes, Reply};

/// Each waiting file is held open, so this bounds a connection's descriptors.
pub(super) const QUEUE_LEN: usize = 16;

/// A settled offer: its name as offered, and what is left to do or why it failed.
pub(super) type Settled = (String, Result<Task, String>);

pub(super) enum Task {
    Finish(Arrival),
    Keep { folder: Arc<Folder>, name: OsString, size: u64 },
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

/// What a task has put in its folder, or found there.
enum Stored {
    File { name: OsString, size: u64, resumed_from: u64, decryption_time: Duration },
    Copy { name: OsString, size: u64 },
    Folder,
}

type Outcome = Result<(Arc<Folder>, Stored), String>;

/// Works until `queue` closes. Files that wait together share one sync of their folder.
pub(super) fn run(context: &Context, queue: &mpsc::Receiver<Settled>) {
    while let Ok(first) = queue.recv() {
        let group = std::iter::once(first).chain(queue.try_iter().take(QUEUE_LEN));
        let carry_out = |task| carry_out(context, task).map_err(cannot_store);
        let mut outcomes: Vec<_> =
            group.map(|(name, task)| (name, task.and_then(carry_out))).collect();
        sync_folders(outcomes.iter_mut().map(|(_, outcome)| outcome), Folder::sync);
        outcomes.into_iter().for_each(|(name, outcome)| give_verdict(context, name, outcome));
    }
}

fn carry_out(context: &Context, task: Task) -> io::Result<(Arc<Folder>, Stored)> {
    match task {
        Task::Finish(arrival) => finish(context, arrival),
        Task::Keep { folder, name, size } => keep(folder, name, size),
        Task::Folder { folder, attributes } => {
            folder.set_modified(attributes);
            Ok((folder, Stored::Folder))
        }
    }
}

fn finish(context: &Context, arrival: Arrival) -> io::Result<(Arc<Folder>, Stored)> {
    let Arrival { partial, part, attributes, size, resumed_from, decryption_time } = arrival;
    let folder = Arc::clone(&partial.folder);
    let placed =
        make_durable(partial.file(), attributes).and_then(|()| folder.place(&partial, &part, size));
    let twin = match placed {
        Ok(Placement::New(name)) => {
            return Ok((folder, Stored::File { name, size, resumed_from, decryption_time }));
        }
        Ok(Placement::Existing(twin)) => Ok(twin),
        Err(cause) => Err(cause),
    };
    // After a failed sync the cache may hold bytes that the disk does not, so nothing can resume.
    partial.discard();
    context.receiver.return_allowance(size - resumed_from);
    keep(folder, twin?, size)
}

fn keep(folder: Arc<Folder>, name: OsString, size: u64) -> io::Result<(Arc<Folder>, Stored)> {
    folder.sync_file(&name)?;
    Ok((folder, Stored::Copy { name, size }))
}

/// A name is not safe until its folder is synced, so a failure there is each of its files'.
fn sync_folders<'a>(
    outcomes: impl Iterator<Item = &'a mut Outcome>,
    mut sync: impl FnMut(&Folder) -> io::Result<()>,
) {
    let mut latest: Option<(Arc<Folder>, Result<(), String>)> = None;
    for outcome in outcomes {
        let Ok((folder, Stored::File { .. } | Stored::Copy { .. })) = outcome else { continue };
        latest.take_if(|(synced, _)| !Arc::ptr_eq(synced, folder));
        let (_, synced) =
            latest.get_or_insert_with(|| (Arc::clone(folder), sync(folder).map_err(cannot_store)));
        if let Err(reason) = synced {
            *outcome = Err(reason.clone());
        }
    }
}

fn give_verdict(context: &Context, name: String, outcome: Outcome) {
    let (sender, clients) = (context.sender, context.receiver.handle.clients());
    let (folder, stored) = match outcome {
        Ok(stored) => stored,
        Err(reason) => {
            (context.log)(Event::Failed { sender, name, reason: reason.clone(), clients });
            return context.reply(Reply::Failed { reason });
        }
    };
    let saved_as = match &stored {
        Stored::File { name, .. } | Stored::Copy { name, .. } => folder.shown(name),
        Stored::Folder => folder.own_name().into(),
    };
    let renamed = (saved_as != name).then(|| saved_as.clone());
    match stored {
        Stored::File { size, resumed_from, decryption_time, .. } => {
            (context.log)(Event::Received {
                sender,
                name,
                saved_as,
                cipher: context.keys.suite.to_string(),
                size,
                resumed_from,
                decryption_seconds: decryption_time.as_secs_f64(),
                clients,
            })
        }
        Stored::Copy { size, .. } => {
            (context.log)(Event::AlreadyHere { sender, name, saved_as, size, clients });
        }
        Stored::Folder => {}
    }
    context.reply(Reply::Stored { renamed });
}

pub(super) fn cannot_store(cause: io::Error) -> String {
    use io::ErrorKind::*;
    let advice = match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; make room there and send again",
        _ => "",
    };
    format!("the receiver cannot store it: {cause}{advice}")
}

/// Attributes that the file system cannot hold are no reason to lose the file.
fn make_durable(file: &File, attributes: Attributes) -> io::Result<()> {
    permissions::finish(file, attributes);
    if let Some(time) = attributes.modified() {
        let _ = file.set_modified(time);
    }
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_synced_once_and_its_failure_fails_all_its_files() {
        let root = tempfile::tempdir().unwrap();
        let [bad, good] = [(); 2].map(|()| Arc::new(Folder::open_root(root.path()).unwrap()));
        let mut outcomes = [&bad, &bad, &good, &good]
            .map(|folder| Ok((Arc::clone(folder), Stored::Copy { name: "a".into(), size: 1 })));
        let mut syncs = 0;
        sync_folders(outcomes.iter_mut(), |folder| {
            syncs += 1;
            if std::ptr::eq(folder, &*bad) { Err(io::Error::other("bad disk")) } else { Ok(()) }
        });
        assert_eq!(
            (outcomes.map(|outcome| outcome.is_ok()), syncs),
            ([false, false, true, true], 2)
        );
    }
}
