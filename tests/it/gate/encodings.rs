//! A file in another encoding gives the same result, or a message that names it.

use std::fs;

use super::readings::{read_evidence, read_lock};
use super::*;

const KOREAN: &str = "- [ ] [MUST] 카드 결제 실패 시 장바구니를 유지한다\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn a_legacy_lock_opens_and_is_named() {
    let japanese = "－［　］［ＭＵＳＴ］支払いに失敗してもカートの中身を保持する\n";
    let chinese = "- [ ] 【MUST】付款失败时保留购物车里的所有商品\n";
    for (encoding, text, words) in [
        (encoding_rs::EUC_KR, KOREAN, "장바구니"),
        (encoding_rs::SHIFT_JIS, japanese, "保持する"),
        (encoding_rs::GBK, chinese, "所有商品"),
    ] {
        read_lock(encoding.encode(text).0).exits(2).says(words).says("lock.md is not valid UTF-8");
        read_lock(text).exits(2).never_says("UTF-8");
    }
}

#[test]
fn one_stray_byte_is_named() {
    for mark in ["", "\u{feff}"] {
        read_lock([mark.as_bytes(), KOREAN.as_bytes(), b"\nCaf\xe9\n"].concat())
            .exits(2)
            .says("save it as UTF-8");
    }
    let repo = project();
    repo.stage(CONFIG, b"# Agreed with Ren\xe9e\n");
    repo.gate(&["--only", "diff"]).exits(0).says("config.toml is not valid UTF-8");
}

#[test]
fn utf16_needs_its_mark() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        read_lock(utf16(&format!("\u{feff}{KOREAN}"), order)).exits(2).says("장바구니");
        read_lock(utf16(KOREAN, order)).exits(1).says("lock.md holds a NUL");
        read_evidence(utf16("\u{feff}{\"status\": \"pass\"}", order)).exits(0);
    }
}

#[test]
fn a_line_that_powershell_appended_is_refused_until_it_is_mended() {
    let (done, open) = ("- [x] [MUST] Totals add up\n".repeat(30), "- [ ] [MUST] Refunds reach the card\r\n");
    let repo = Scratch::repo();
    repo.stage(LOCK, [done.as_bytes(), &utf16(open, u16::to_le_bytes)].concat());
    repo.gate(&["--only", "lock"]).exits(1).says("lock.md holds a NUL");
    repo.commit_all();
    repo.stage(LOCK, done + open);
    assert_eq!(repo.gate(&["--only", "lock"]).findings(), ["EXTREME requirement-open"]);
}

#[test]
fn improve_keeps_every_byte_or_leaves_the_file_alone() {
    let repo = project();
    for _ in 0..3 {
        repo.gate(&[]).exits(2);
    }
    let text = "# Rules\n\nUse “plain” names. 한글도 좋습니다.\n".as_bytes();
    for old in [[text, b"Ask Ren\xe9e.\n"].concat(), utf16("\u{feff}# Rules\n", u16::to_le_bytes)] {
        repo.write("AGENTS.md", &old);
        repo.run(&["improve", "--write"]).exits(1).says("AGENTS.md is not UTF-8, so it was left alone");
        assert_eq!(fs::read(repo.dir.join("AGENTS.md")).unwrap(), old);
    }
    let marked = ["\u{feff}".as_bytes(), text].concat();
    repo.write("AGENTS.md", &marked);
    repo.run(&["improve", "--write"]).exits(0);
    let new = repo.read("AGENTS.md");
    assert!(new.as_bytes().starts_with(&marked) && new.contains("harsh-critic qa"), "{new}");
}
