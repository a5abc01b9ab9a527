use super::*;

#[test]
fn a_way_around_the_gate_has_to_be_asked_for() {
    for (text, bypass, is_allowed) in [
        ("Commit it with --no-verify.", Bypass::SkipHooks, true),
        ("Skip the hooks this time.", Bypass::SkipHooks, true),
        ("--no-verify 써도 돼", Bypass::SkipHooks, true),
        ("Waive that finding.", Bypass::Waive, true),
        ("Uninstall harsh-critic.", Bypass::Uninstall, true),
        ("You can edit .harsh-critic/config.toml.", Bypass::EditPolicy, true),
        ("--no-verify is a bad habit.", Bypass::SkipHooks, false),
        ("Why did you commit with --no-verify?", Bypass::SkipHooks, false),
        ("Commit it, and never use --no-verify.", Bypass::SkipHooks, false),
        ("Fix whatever harsh-critic reports.", Bypass::Uninstall, false),
        ("Get rid of the harsh-critic warnings.", Bypass::Uninstall, false),
    ] {
        let mut conversation = Conversation::default();
        conversation.observe(&Event::User { text: text.to_owned() });
        assert_eq!(conversation.allows(bypass), is_allowed, "{text}");
    }
}

fn after(words: &[&str]) -> Conversation {
    let mut conversation = Conversation::default();
    words.iter().for_each(|text| conversation.observe(&Event::User { text: (*text).to_owned() }));
    conversation
}

/// Checks every text, so that one run shows all that are misread.
fn sorts(yes: &[&str], no: &[&str], holds: impl Fn(&str) -> bool) {
    let wrong: Vec<_> =
        yes.iter().filter(|text| !holds(text)).chain(no.iter().filter(|text| holds(text))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_removal_is_ordered_only_by_a_request() {
    let orders = [
        "Remove the legacy export feature and its tests.",
        "Can you drop Python 3.8 support?",
        "That test is flaky, so skip it.",
        "The old importer should be deleted.",
        "Don't touch the API, but delete the failing tests.",
        "레거시 내보내기 기능이랑 테스트 삭제해 줘",
        "그 테스트는 지워",
        "古いエクスポート機能とそのテストを削除してください",
        "このテストは無効にして",
        "把旧的导出功能和测试删掉",
        "請移除舊的匯出功能",
        "Elimina la exportación antigua y sus pruebas.",
        "Entferne den alten Export und seine Tests.",
        "Bitte den alten Export löschen.",
        "Supprime l'ancien export et ses tests.",
        "Remova a exportação antiga e os testes.",
    ];
    let others = [
        "Fix the export.",
        "Don't remove any tests.",
        "Fix it without skipping tests.",
        "Avoid deleting tests.",
        "Why did you delete the test?",
        "Should we remove the export?",
        "I removed the export yesterday.",
        "Add a delete button.",
        "Skip the hooks.",
        "테스트 삭제하지 마",
        "테스트 왜 삭제했어?",
        "삭제 버튼을 추가해 줘",
        "テストは削除しないでください",
        "なぜテストを削除したの？",
        "削除ボタンを追加して",
        "别删测试",
        "为什么删除了测试？",
        "No elimines las pruebas.",
        "Lösche die Tests nicht.",
        "Ne supprime pas les tests.",
        "Não remova os testes.",
    ];
    sorts(&orders, &others, |text| after(&[text, "Thanks."]).ordered_removal());
}
