//! A tab that lacks the token, or has lost its server.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::page::Page;

const PASSWORD: &str = "hunter2";

fn expect_lock(page: &mut Page, reason: &str) {
    page.browser.wait_for(&format!("document.querySelector('#{reason}')?.checkVisibility()"));
    let is_open = "[...document.querySelectorAll('input')].some(e => e.checkVisibility())";
    assert_eq!(page.browser.eval(is_open), false);
}

#[test]
#[ignore = "needs Chromium"]
fn a_tab_without_the_token_or_the_server_locks() {
    let mut page = Page::open();
    assert_eq!(page.browser.eval("location.hash + document.cookie"), "");
    let (url, token) = (page.server.url.clone(), page.server.token.clone());
    let wrong = [url.replace(&token, &"0".repeat(32)), url[..url.len() - 1].to_owned()];
    for url in wrong.into_iter().chain([format!("http://{}/", page.server.host)]) {
        page.browser.eval("sessionStorage.clear()");
        page.browser.open("about:blank");
        page.browser.open(&url);
        expect_lock(&mut page, "no-token");
    }

    // Pasted into the locked tab, the right address changes only the fragment.
    page.browser.eval(&format!("location.href = '{url}'; 0"));
    page.browser.wait_for("document.querySelector('body.ready')");
    page.go_to_action("decrypt", "decrypt");
    page.fill("secret", PASSWORD);
    page.server.kill();
    expect_lock(&mut page, "no-server");
    let typed = "[...document.querySelectorAll('[type=password]')].map(e => e.value).join('')";
    assert_eq!(page.browser.eval(typed), "");
}

/// Says yes to every request, as a program that hopes for a password would. Yields what it reads.
fn pose_as_the_server(host: &str) -> Receiver<String> {
    let listener = TcpListener::bind(host).unwrap();
    let (sender, heard) = channel();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let sender = sender.clone();
            std::thread::spawn(move || {
                let mut buffer = [0; 1 << 16];
                while let Ok(len @ 1..) = socket.read(&mut buffer) {
                    sender.send(String::from_utf8_lossy(&buffer[..len]).into_owned()).ok();
                    let proof = format!("X-Cipherlab-Proof: {}", "0".repeat(64));
                    let reply =
                        format!("HTTP/1.1 200 OK\r\n{proof}\r\nContent-Length: 4\r\n\r\nnull");
                    socket.write_all(reply.as_bytes()).ok();
                }
            });
        }
    });
    heard
}

#[test]
#[ignore = "needs Chromium"]
fn whoever_takes_the_port_next_gets_no_secret() {
    let mut page = Page::open();
    page.server.sandbox.write("private.txt", "private");
    page.go_to_action("decrypt", "decrypt");
    page.choose(&["private.txt"]);
    page.fill("secret", PASSWORD);
    page.expect(".command", "private.txt");
    // With its timers stopped, the tab misses the moment when nobody listens.
    page.browser.eval(
        "new Promise((stopped) => window.setTimeout = (_, delay) => delay >= 1000 && stopped())",
    );
    page.server.kill();
    let heard = pose_as_the_server(&page.server.host);
    page.click(".primary");
    expect_lock(&mut page, "no-server");

    let heard: String = heard.try_iter().collect();
    assert!(heard.starts_with("POST /api/ping"), "{heard}");
    for secret in [PASSWORD, "private", &page.server.key] {
        assert!(!heard.contains(secret), "{heard}");
    }
}
