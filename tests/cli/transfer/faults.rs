//! Transfers that meet strangers, meddling, crashes and full disks.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use super::relay::{Fault, Relay, Towards};
use super::{PATIENCE, Receiver, Running, noise, sandbox, send, stored, stored_names};
use crate::support::Sandbox;

const LEN: usize = 3_000_000;
/// A whole chunk and its tag.
const RECORD: usize = (64 << 10) + 16;

fn sandbox_with_file() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("big", noise(LEN, 1));
    sandbox
}

fn assert_only_the_file_arrived(sandbox: &Sandbox) {
    assert!(sandbox.read("inbox/big") == sandbox.read("big"));
    assert_eq!(fs::read_dir(sandbox.path("inbox")).unwrap().count(), 1);
}

#[test]
fn a_wrong_passphrase_delivers_nothing_and_does_not_use_up_once() {
    let sandbox = sandbox_with_file();
    sandbox.write("wrong", "open barley");
    let mut receiver = Receiver::start(&sandbox, "--once");
    sandbox
        .run(&format!("send {} big --password-file wrong", receiver.address))
        .fails(1, "wrong passphrase");
    assert!(receiver.wait_for("refused")["reason"].as_str().unwrap().contains("wrong passphrase"));
    assert!(stored_names(&sandbox).is_empty());
    send(&sandbox, &receiver.address, "big").succeeds();
    assert_eq!(receiver.exit_status(), Some(0));
}

#[test]
fn repeated_guesses_are_slowed_down() {
    let sandbox = sandbox();
    sandbox.write("wrong", "open barley");
    // A handshake's deadline is then shorter than the pause, which turns the wait into a refusal.
    let receiver = Receiver::start(&sandbox, "--idle-timeout 1s");
    let guess = || sandbox.run(&format!("send {} pw --password-file wrong", receiver.address));
    assert!((0..20).any(|_| guess().stderr.contains("too many failed attempts")));
}

#[test]
fn meddling_is_noticed_and_the_next_try_succeeds() {
    use {Fault::*, Towards::*};
    // The offsets fall in the cipher's name, the key share, the confirmation, a message and the file.
    let cases = [
        (Receiver, 12, Flip),
        (Receiver, 42, Flip),
        (Receiver, 60, Flip),
        (Receiver, 90, Flip),
        (Receiver, 120, Flip),
        (Receiver, 1_000_000, Flip),
        (Receiver, 1_000_000, Drop(1)),
        (Receiver, 1_000_000, Drop(RECORD as u64)),
        (Receiver, 1_000_000, Replay(RECORD)),
        (Receiver, 1_000_000, Cut),
        (Sender, 20, Flip),
        (Sender, 50, Flip),
        (Sender, 80, Flip),
        (Sender, 140, Drop(1)),
    ];
    for (towards, offset, fault) in cases {
        let sandbox = sandbox_with_file();
        let receiver = super::Receiver::start(&sandbox, "");
        let relay = Relay::start(&receiver.address, towards, offset, fault);
        assert_eq!(
            send(&sandbox, &relay.address, "big").status,
            Some(1),
            "{towards:?} {offset} {fault:?}"
        );
        assert!(stored_names(&sandbox).is_empty());
        send(&sandbox, &receiver.address, "big").succeeds();
        assert!(stored(&sandbox.path("inbox")) == [("big".into(), sandbox.read("big"))].into());
    }
}

#[test]
fn a_recorded_session_cannot_be_read_or_replayed() {
    let sandbox = sandbox();
    sandbox.write("confidential", "confidential");
    let receiver = Receiver::start(&sandbox, "");
    let relay = Relay::start(&receiver.address, Towards::Receiver, u64::MAX, Fault::Cut);
    send(&sandbox, &relay.address, "confidential").succeeds();
    let recording = relay.recording.recv().unwrap();
    let text = String::from_utf8_lossy(&recording);
    assert!(!text.contains("confidential") && !text.contains(&hex::encode("confidential")));
    fs::remove_file(sandbox.path("inbox/confidential")).unwrap();
    let mut replayer = TcpStream::connect(&receiver.address).unwrap();
    replayer.write_all(&recording).unwrap();
    receiver.wait_for("refused");
    assert!(stored_names(&sandbox).is_empty());
}

#[test]
fn a_stall_in_either_direction_ends_the_sender() {
    for (towards, offset) in [(Towards::Receiver, 1_000_000), (Towards::Sender, 130)] {
        let sandbox = sandbox_with_file();
        let receiver = Receiver::start(&sandbox, "--idle-timeout 2s");
        let relay = Relay::start(&receiver.address, towards, offset, Fault::Stall);
        assert_eq!(send(&sandbox, &relay.address, "big").status, Some(1));
        assert_eq!(receiver.wait_for("disconnected")["error"], "the connection timed out");
        assert!(stored_names(&sandbox).is_empty());
    }
}

/// Starts a sender whose bytes stop in mid-file, and waits until some are on the receiver's disk.
fn stalled_sender(sandbox: &Sandbox, receiver: &Receiver) -> Running {
    let relay = Relay::start(&receiver.address, Towards::Receiver, 2_000_000, Fault::Stall);
    let mut command = sandbox.command(&["send", &relay.address, "big", "--password-file", "pw"]);
    let sender = Running(command.stderr(Stdio::null()).spawn().unwrap());
    let deadline = Instant::now() + PATIENCE;
    let is_started = |entry: fs::DirEntry| entry.path().metadata().unwrap().len() > 0;
    while !fs::read_dir(sandbox.path("inbox")).unwrap().map(Result::unwrap).any(is_started) {
        assert!(Instant::now() < deadline);
        thread::sleep(Duration::from_millis(10));
    }
    sender
}

fn assert_resumes(sandbox: &Sandbox, receiver: &Receiver) {
    assert!(stored_names(sandbox).is_empty());
    let held = fs::read_dir(sandbox.path("inbox"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .metadata()
        .unwrap()
        .len();
    let relay = Relay::start(&receiver.address, Towards::Receiver, u64::MAX, Fault::Cut);
    assert!(
        send(sandbox, &relay.address, "big")
            .succeeds()
            .contains(&format!("resumed from byte {held}"))
    );
    assert!(relay.recording.recv().unwrap().len() < LEN - held as usize + 10_000);
    assert_only_the_file_arrived(sandbox);
}

#[test]
fn a_killed_sender_resumes() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "");
    interrupt(&sandbox, &receiver);
    assert_resumes(&sandbox, &receiver);
}

#[test]
fn a_sender_that_is_back_before_its_old_connection_times_out_resumes() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "--idle-timeout 3s");
    let _old = stalled_sender(&sandbox, &receiver);
    assert!(send(&sandbox, &receiver.address, "big").succeeds().contains("resumed from byte"));
    assert_only_the_file_arrived(&sandbox);
}

/// Leaves the start of `big` with a receiver that is still running, and returns where.
fn interrupt(sandbox: &Sandbox, receiver: &Receiver) -> PathBuf {
    drop(stalled_sender(sandbox, receiver));
    receiver.wait_for("disconnected");
    fs::read_dir(sandbox.path("inbox")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_session_does_not_wait_for_its_own_unfinished_file() {
    let sandbox = sandbox_with_file();
    sandbox.write("other/big", "another file of that name");
    // Waiting would outlast the test's patience.
    let receiver = Receiver::start(&sandbox, "--idle-timeout 24h");
    interrupt(&sandbox, &receiver);
    assert!(send(&sandbox, &receiver.address, "big other/big").succeeds().contains("resumed"));
    assert_eq!(stored_names(&sandbox), ["big", "big (1)"]);
}

#[cfg(unix)]
#[test]
fn a_file_is_private_until_it_is_finished() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let mode = |path: PathBuf| path.metadata().unwrap().mode() & 0o777;
    for (sent, arrived) in [(0o750, Some(0o700)), (0o666, None)] {
        let sandbox = sandbox_with_file();
        fs::set_permissions(sandbox.path("big"), PermissionsExt::from_mode(sent)).unwrap();
        let receiver = Receiver::start(&sandbox, "");
        assert_eq!(mode(interrupt(&sandbox, &receiver)), 0o600);
        assert_resumes(&sandbox, &receiver);
        let of_any_new_file = mode(sandbox.path("pw"));
        assert_eq!(mode(sandbox.path("inbox/big")), arrived.unwrap_or(of_any_new_file));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs root, to give a file away"]
fn another_users_unfinished_file_is_left_alone() {
    use std::os::unix::fs::{MetadataExt, chown};
    const SOMEBODY: u32 = 4242;
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "--idle-timeout 24h");
    let planted = interrupt(&sandbox, &receiver);
    chown(&planted, Some(SOMEBODY), None).unwrap();
    assert!(!send(&sandbox, &receiver.address, "big").succeeds().contains("resumed"));
    assert!(sandbox.read("inbox/big") == sandbox.read("big"));
    assert_ne!(sandbox.path("inbox/big").metadata().unwrap().uid(), SOMEBODY);
    assert!(planted.metadata().unwrap().len() < LEN as u64);
}

#[test]
fn a_killed_receiver_resumes() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "");
    let mut sender = stalled_sender(&sandbox, &receiver);
    drop(receiver);
    assert_eq!(sender.0.wait().unwrap().code(), Some(1));
    assert_resumes(&sandbox, &Receiver::start(&sandbox, ""));
}

#[test]
fn a_source_that_changed_meanwhile_is_sent_from_its_start() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "");
    interrupt(&sandbox, &receiver);
    let time = sandbox.path("big").metadata().unwrap().modified().unwrap();
    let mut file = fs::File::options().write(true).open(sandbox.path("big")).unwrap();
    file.write_all(b"changed").and_then(|()| file.set_modified(time)).unwrap();
    let sent = send(&sandbox, &receiver.address, "big");
    assert!(!sent.succeeds().contains("resumed") && sent.stderr.contains("big has changed"));
    assert_only_the_file_arrived(&sandbox);
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_one_file_which_then_resumes() {
    let sandbox = sandbox_with_file();
    let command = Receiver::command(&sandbox, "--password-file pw --once");
    let mut receiver =
        Receiver::spawn(crate::support::with_small_disk(&command).stderr(Stdio::null()));
    send(&sandbox, &receiver.address, "big pw").fails(1, "make room there");
    assert_eq!(receiver.exit_status(), Some(1));
    assert_eq!(stored_names(&sandbox), ["pw"]);
    fs::remove_file(sandbox.path("inbox/pw")).unwrap();
    assert_resumes(&sandbox, &Receiver::start(&sandbox, ""));
}

#[test]
fn silent_and_babbling_strangers_do_not_keep_a_sender_out() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "");
    let connect = || TcpStream::connect(&receiver.address).unwrap();
    let _silent: Vec<_> = (0..200).map(|_| connect()).collect();
    (0..30).for_each(|_| connect().write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap());
    send(&sandbox, &receiver.address, "big").succeeds();
    assert_only_the_file_arrived(&sandbox);
}

#[test]
fn a_handshake_that_trickles_still_meets_its_deadline() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "--idle-timeout 500ms");
    let mut stranger = TcpStream::connect(&receiver.address).unwrap();
    stranger.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    let is_cut_off = b"CLABSEND\x01".iter().chain(&[0; 60]).any(|&byte| {
        stranger.write_all(&[byte]).is_err()
            || stranger.read(&mut [0]).is_ok_and(|count| count == 0)
    });
    assert!(is_cut_off);
    assert_eq!(receiver.wait_for("refused")["reason"], "the connection timed out");
}

#[test]
fn senders_beyond_the_limit_are_told_so() {
    let sandbox = sandbox_with_file();
    let receiver = Receiver::start(&sandbox, "--max-connections 1");
    let _first = stalled_sender(&sandbox, &receiver);
    send(&sandbox, &receiver.address, "pw").fails(1, "limit on connections (1)");
}
