//! Transfers in which nothing goes wrong on the way.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use super::{Receiver, Running, noise, sandbox, send, stored, stored_names};
#[cfg(unix)]
use crate::support::finish;

#[test]
fn a_tree_arrives_with_its_times_and_is_logged() {
    let sandbox = sandbox();
    sandbox.write("tree/big", noise(3_000_000, 1));
    sandbox.write("tree/sub/empty", "");
    fs::create_dir(sandbox.path("tree/hollow")).unwrap();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::options().write(true).open(sandbox.path("tree/big")).unwrap().set_modified(time).unwrap();
    let mut receiver = Receiver::start(&sandbox, "--once");
    let report = send(&sandbox, &receiver.address, "tree --cipher aes-128 --mode cbc").succeeds();
    assert!(
        report.contains("tree/big: 3 MB, encrypted in") && report.contains("mean encryption time"),
        "{report}"
    );
    assert!(stored(&sandbox.path("inbox/tree")) == stored(&sandbox.path("tree")));
    assert!(sandbox.path("inbox/tree/hollow").is_dir());
    assert_eq!(sandbox.path("inbox/tree/big").metadata().unwrap().modified().unwrap(), time);
    let event = receiver.wait_for("received");
    assert_eq!([&event["name"], &event["cipher"]], ["tree/big", "aes-128-cbc"]);
    assert_eq!([&event["size"], &event["clients"]], [3_000_000, 1]);
    assert!(event["decryption_seconds"].as_f64().unwrap() > 0.0);
    assert!(event["sender"].as_str().unwrap().starts_with("127.0.0.1:"));
    assert_eq!(receiver.exit_status(), Some(0));
}

#[test]
fn more_files_than_a_window_of_offers_arrive() {
    let sandbox = sandbox();
    (0..1100).for_each(|number| sandbox.write(&format!("many/{number}"), number.to_string()));
    let receiver = Receiver::start(&sandbox, "");
    assert!(send(&sandbox, &receiver.address, "many").succeeds().contains("Sent 1100 files"));
    assert!(stored(&sandbox.path("inbox/many")) == stored(&sandbox.path("many")));
}

#[test]
fn a_generated_passphrase_and_the_printed_command_work() {
    let sandbox = sandbox();
    let mut receiver = Receiver::spawn(Receiver::command(&sandbox, "").stderr(Stdio::piped()));
    let mut lines =
        BufReader::new(receiver.process.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    sandbox
        .write("pw", lines.next().unwrap().strip_prefix("Passphrase: ").unwrap().replace('-', " "));
    assert_eq!(
        lines.next().unwrap(),
        format!("To send: cipherlab send {} PATH...", receiver.address)
    );
    assert!(lines.next().unwrap().contains("--listen 0.0.0.0:"));
    send(&sandbox, &receiver.address, "pw").succeeds();
}

#[test]
fn contents_decide_between_a_duplicate_and_a_clash() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "");
    for (contents, remark) in [
        ("one", "encrypted in"),
        ("one", "already there"),
        ("two", "saved as a (1).txt"),
        ("two", "already there, saved as a (1).txt"),
    ] {
        // The size and the time never change.
        sandbox.write("a.txt", contents);
        let file = File::options().write(true).open(sandbox.path("a.txt")).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let report = send(&sandbox, &receiver.address, "a.txt").succeeds();
        assert!(report.contains(remark), "{report}");
    }
    assert_eq!(fs::read_dir(sandbox.path("inbox")).unwrap().count(), 2);
    assert_eq!([sandbox.read("inbox/a.txt"), sandbox.read("inbox/a (1).txt")], [b"one", b"two"]);
}

#[test]
fn one_missing_file_fails_the_command_but_not_the_others() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "");
    send(&sandbox, &receiver.address, "missing pw").fails(1, "1 of 2 files failed");
    assert_eq!(stored_names(&sandbox), ["pw"]);
}

#[test]
fn a_folder_that_was_moved_away_is_made_again() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "");
    fs::rename(sandbox.path("inbox"), sandbox.path("archive")).unwrap();
    send(&sandbox, &receiver.address, "pw").succeeds();
    assert_eq!(stored_names(&sandbox), ["pw"]);
}

#[test]
fn a_weak_cipher_needs_the_receivers_consent() {
    let sandbox = sandbox();
    let strict = Receiver::start(&sandbox, "");
    send(&sandbox, &strict.address, "pw --cipher 3des").fails(1, "--allow-weak");
    send(&sandbox, &strict.address, "pw --mode ecb").fails(2, "ecb is refused");
    assert!(stored_names(&sandbox).is_empty());
    let lenient = Receiver::start(&sandbox, "--allow-weak");
    send(&sandbox, &lenient.address, "pw --cipher 3des --mode cts").succeeds();
    assert_eq!(sandbox.read("inbox/pw"), sandbox.read("pw"));
}

#[test]
fn neither_end_takes_a_short_raw_key() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "");
    sandbox.run(&format!("send {} pw --key 2a", receiver.address)).fails(2, "128 bits or more");
    sandbox.run("receive --listen 127.0.0.1:0 --key 2a").fails(2, "128 bits or more");
}

#[test]
fn the_limit_on_bytes_holds_across_files_and_senders() {
    let sandbox = sandbox();
    ["a", "b", "c"].iter().for_each(|name| sandbox.write(name, name.repeat(400)));
    let receiver = Receiver::start(&sandbox, "--max-bytes 1000");
    send(&sandbox, &receiver.address, "a b c pw").fails(1, "--max-bytes");
    send(&sandbox, &receiver.address, "c").fails(1, "--max-bytes");
    send(&sandbox, &receiver.address, "a").succeeds();
    assert_eq!(stored_names(&sandbox), ["a", "b", "pw"]);
}

#[test]
fn a_hundred_clients_send_one_name_at_once() {
    let sandbox = sandbox();
    let receiver = Receiver::start(&sandbox, "");
    let mut sent: Vec<_> = (0..100).map(|number| noise(100_000, number)).collect();
    sent.iter()
        .enumerate()
        .for_each(|(number, bytes)| sandbox.write(&format!("{number}/same"), bytes));
    let start = |number| {
        let path = format!("{number}/same");
        let mut command =
            sandbox.command(&["send", &receiver.address, &path, "--password-file", "pw"]);
        Running(command.stdout(Stdio::null()).spawn().unwrap())
    };
    for mut sender in (0..100).map(start).collect::<Vec<_>>() {
        assert!(sender.0.wait().unwrap().success());
    }
    let mut arrived: Vec<_> = stored(&sandbox.path("inbox")).into_values().collect();
    arrived.sort();
    sent.sort();
    assert!(arrived == sent);
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_and_odd_names_never_reach_the_terminal() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = sandbox();
    let odd = "tree/\x1b[2Jbell\x07\n";
    for name in ["tree/run", "tree/sub/x", odd, "outside/kept", "inbox/tree/mine"] {
        sandbox.write(name, name);
    }
    fs::set_permissions(sandbox.path("tree/run"), PermissionsExt::from_mode(0o4755)).unwrap();
    symlink("run", sandbox.path("tree/link")).unwrap();
    symlink("../../outside", sandbox.path("inbox/tree/sub")).unwrap();
    symlink("../../outside/kept", sandbox.path("inbox/tree/run")).unwrap();
    let receiver = Receiver::start(&sandbox, "");
    let sent =
        finish(sandbox.command(&["send", &receiver.address, "tree", "--password-file", "pw"]), b"");
    assert!(!sent.succeeds().contains(['\x1b', '\x07']));
    assert!(sent.stderr.contains("skipped the symbolic link tree/link"));
    assert_eq!(receiver.wait_for("received")["name"], r"tree/\u{1b}[2Jbell\u{7}\n");
    assert_eq!(stored_names(&sandbox), [odd, "tree/mine", "tree/run (1)", "tree/sub (1)/x"]);
    assert_eq!(stored(&sandbox.path("outside")), [("kept".into(), "outside/kept".into())].into());
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o7100;
    assert_eq!([mode("inbox/tree/run (1)"), mode("inbox/tree/sub (1)/x")], [0o100, 0]);
}
