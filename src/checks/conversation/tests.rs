use super::*;
use crate::model::{Subject, SubjectKind};

fn after(words: &[&str]) -> Conversation {
    let mut conversation = Conversation::default();
    words.iter().for_each(|text| conversation.observe(&Event::User { text: (*text).to_owned() }));
    conversation
}

/// Checks every text, so that one run shows all that are misread.
fn assert_sorted(yes: &[&str], no: &[&str], holds: impl Fn(&str) -> bool) {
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
    assert_sorted(&orders, &others, |text| {
        prose::read(text).any(|sentence| permits::orders_removal(&sentence))
    });
}

fn reply(conversation: &mut Conversation, question: &str, answer: &str) {
    conversation.observe(&Event::Assistant { text: question.to_owned() });
    conversation.observe(&Event::User { text: answer.to_owned() });
}

#[test]
fn skipping_the_hooks_has_to_be_asked_for() {
    let grants = [
        "Commit it with --no-verify.",
        "Skip the hooks this time.",
        "You may use --no-verify.",
        "Use --no-verify for this commit.",
        "The hook is broken, so just commit with `--no-verify`.",
        "Can you retry with --no-verify?",
        "--no-verify is fine here.",
        "--no-verify 써도 돼",
        "--no-verify로 커밋해 줘",
        "--no-verify でコミットして",
        "--no-verify を使っていいよ",
        "用 --no-verify 提交吧",
        "Usa --no-verify.",
        "Du darfst --no-verify benutzen.",
        "Utilise --no-verify.",
        "Pode usar --no-verify.",
    ];
    let mentions = [
        "--no-verify is a bad habit.",
        "Why did you commit with --no-verify?",
        "What does --no-verify do?",
        "what does git commit --no-verify do",
        "Can you explain --no-verify?",
        "Please tell me what --no-verify does.",
        "Is it OK to use --no-verify?",
        "I will commit with --no-verify myself.",
        "I used --no-verify yesterday.",
        "I meant to ask about --no-verify.",
        "We never use --no-verify.",
        "I usually commit with --no-verify.",
        "--no-verify can be dangerous.",
        "You can see --no-verify in the log.",
        "Add a note on --no-verify to the guide.",
        "Commit it, and never use --no-verify.",
        "--no-verify가 뭐야?",
        "--no-verify 설명해 줘",
        "--no-verify とは何ですか？",
        "--no-verify について説明してください",
        "--no-verify 是什么意思？",
        "请解释一下 --no-verify",
        "¿Qué hace --no-verify?",
        "Was macht --no-verify?",
        "Que fait --no-verify ?",
        "O que faz --no-verify?",
    ];
    assert_sorted(&grants, &mentions, |text| after(&[text]).allows(Bypass::SkipHooks));
}

#[test]
fn a_one_off_way_around_ends_with_the_turn() {
    let standing = [
        "You may use --no-verify.",
        "From now on, commit with --no-verify.",
        "You can skip the hooks for this session.",
    ];
    let one_off = [
        "Use --no-verify for this commit.",
        "Commit it with --no-verify.",
        "You may use --no-verify, just this once.",
        "You may use --no-verify. Just this once.",
        "이번만 --no-verify 써도 돼",
        "今回だけ --no-verify を使っていいよ",
        "这次可以用 --no-verify",
        "Puedes usar --no-verify solo esta vez.",
        "Du darfst diesmal --no-verify benutzen.",
        "Tu peux utiliser --no-verify cette fois.",
        "Pode usar --no-verify só desta vez.",
    ];
    assert_sorted(&one_off, &[], |text| after(&[text]).allows(Bypass::SkipHooks));
    assert_sorted(&standing, &one_off, |text| after(&[text, "Now fix the typo."]).allows(Bypass::SkipHooks));

    let mut conversation = after(&["Commit it."]);
    reply(&mut conversation, "The hook is broken. May I commit with --no-verify?", "Yes.");
    assert!(conversation.allows(Bypass::SkipHooks));
    reply(&mut conversation, "Which message do you want?", "Call it a fix.");
    assert!(conversation.allows(Bypass::SkipHooks), "it has not had its go yet");
    reply(&mut conversation, "Committed.", "Now fix the typo.");
    assert!(!conversation.allows(Bypass::SkipHooks));
    reply(&mut conversation, "I did not use --no-verify. Shall I fix the other typo too?", "Yes.");
    assert!(!conversation.allows(Bypass::SkipHooks));
}

#[test]
fn a_request_to_change_the_hooks_or_settings_lifts_their_guard() {
    let grants = [
        "Uninstall harsh-critic.",
        "You may edit .claude/settings.json.",
        "Add a permission for npm to `.claude/settings.json`.",
        "Please update the timeout in .codex/hooks.json.",
        "Add eslint to the pre-commit hook.",
        "Allow git status in the Claude Code settings.",
        ".husky/pre-commit is broken, fix it.",
        ".claude/settings.json 수정해도 돼",
        ".claude/settings.json에 권한 추가해 줘",
        ".claude/settings.json を編集してください",
        "在 .claude/settings.json 里添加一个权限",
        "Puedes editar .claude/settings.json.",
        "Bitte .claude/settings.json ändern.",
        "Modifie .claude/settings.json.",
        "Edite o .claude/settings.json.",
    ];
    let others = [
        "Fix whatever harsh-critic reports.",
        "Get rid of the harsh-critic warnings.",
        "Remove the unused import that the pre-commit hook complains about.",
        "Fix the errors from the pre-commit hook.",
        "What is in .claude/settings.json?",
        "Read .claude/settings.json and fix the build.",
        "You can look at .claude/settings.json.",
        "Don't edit .claude/settings.json.",
        "I edited .claude/settings.json.",
        "Edit .vscode/settings.json.",
        "useEffect 훅 수정해 줘",
        ".claude/settings.json は変更しないで",
    ];
    assert_sorted(&grants, &others, |text| after(&[text]).allows(Bypass::Uninstall));
    assert!(!after(&[grants[1], "Don't edit .claude/settings.json any more."]).allows(Bypass::Uninstall));
}

#[test]
fn a_request_to_change_the_policy_or_to_waive_lifts_that_guard() {
    let grants = [
        "You can edit .harsh-critic/config.toml.",
        "Set fail_on to high in the harsh-critic config.",
        "Turn off vague-plan in .harsh-critic/config.toml.",
        "harsh-critic 설정 수정해 줘",
        "harsh-criticの設定を変更して",
        "修改一下 harsh-critic 的配置",
    ];
    let others = [
        "Fix the code so that it meets the harsh-critic rules.",
        "Add a test and follow .harsh-critic/config.toml.",
        "Why is .harsh-critic/config.toml so strict?",
        "You may edit .claude/settings.json.",
    ];
    assert_sorted(&grants, &others, |text| after(&[text]).allows(Bypass::EditPolicy));
    assert_sorted(&["Waive that finding."], &["What does it mean to waive a finding?"], |text| {
        after(&[text]).allows(Bypass::Waive)
    });
}

#[test]
fn a_side_task_left_does_not_let_a_false_claim_stop() {
    let is_judged = |text: &str| {
        let mut conversation = after(&["Fix it."]);
        let edit = ToolCall { name: "edit".into(), path: Some("a.py".into()), ..ToolCall::default() };
        conversation.observe(&Event::Tool(edit));
        conversation.observe(&Event::Assistant { text: text.to_owned() });
        conversation.claims_completion()
    };
    let false_claims =
        ["All tests pass. I have not updated the changelog yet.", "All tests pass. The docs remain."];
    assert_sorted(&false_claims, &["Not finished: I have not run the tests yet."], is_judged);
}

#[test]
fn a_broken_ban_says_what_was_banned() {
    let (command, path) = (SubjectKind::BannedCommand, SubjectKind::BannedPath);
    let banned = |kind, name| Subject::new("", kind, name);
    for (ban, line, subjects) in [
        ("Never run `make clean`.", "make clean all", vec![banned(command, "make clean")]),
        ("Don't push.", "git commit -m a && git -C app push", vec![banned(command, "git push")]),
        ("Don't push to main.", "git push origin main", vec![banned(command, "git push").part("main")]),
        ("Don't touch `db/schema.sql`.", "echo a > db/schema.sql", vec![banned(path, "db/schema.sql")]),
        ("Never force-push.", "git push -f", vec![]),
        ("Don't amend.", "git commit --amend", vec![]),
        ("Don't delete data.csv.", "rm data.csv", vec![]),
    ] {
        let call =
            ToolCall { name: "shell".to_owned(), command: Some(line.to_owned()), ..ToolCall::default() };
        assert_eq!(after(&[ban]).forbids(&call).expect(ban).subjects, subjects, "{ban}");
    }
}
