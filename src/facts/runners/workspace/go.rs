//! Go's workspaces.

use super::{Member, Workspace, in_folder, member_folders};
use crate::base::{paths, text};
use crate::facts::shell;
use crate::model::Tree;

const MANIFEST: &str = "go.mod";

pub fn read(tree: &dyn Tree) -> Option<Workspace> {
    let listed: Vec<String> = words(&tree.text("go.work")?).map(str::to_owned).collect();
    let member = |folder: &str| {
        let manifest = tree.text(&in_folder(folder, MANIFEST))?;
        let name = words(&manifest).skip_while(|word| *word != "module").nth(1)?.to_owned();
        let enter =
            if folder.is_empty() { String::new() } else { format!("cd {} && ", text::shell_word(folder)) };
        Some(Member {
            folder: folder.to_owned(),
            name,
            needs: Vec::new(),
            command: Some(format!("{enter}go test -v ./...")),
        })
    };
    let mut members: Vec<Member> =
        member_folders(tree, MANIFEST, &listed, &[]).into_iter().filter_map(member).collect();
    // In a workspace, a module may import another without requiring it.
    for name in Vec::from_iter(members.iter().map(|member| member.name.clone())) {
        for path in tree.mentions(&[&name], &|path| path.ends_with(".go") || path.ends_with(MANIFEST)) {
            let owners = members.iter_mut().filter(|member| paths::is_within(path, &member.folder));
            let owner = owners.max_by_key(|member| member.folder.len());
            owner
                .filter(|it| !it.needs.contains(&name))
                .into_iter()
                .for_each(|it| it.needs.push(name.clone()));
        }
    }
    let packages = members
        .iter()
        .map(|it| text::shell_word(&format!("./{}", in_folder(&it.folder, "..."))).into_owned());
    Some(Workspace {
        whole: Some(format!("go test -v {}", Vec::from_iter(packages).join(" "))),
        members,
        shared: &["go.work", "go.work.sum"],
        holds_tests: |_, path| path.ends_with("_test.go"),
        tests: |_, command, invocation, member| {
            let is_whole = |word: &String| {
                word.strip_suffix("/...").is_some_and(|it| shell::resolve(&command.dir, it) == member.folder)
            };
            command.program() == "go"
                && invocation.selection.iter().all(|pick| !pick.starts_with('-'))
                && command.args().iter().any(is_whole)
        },
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    code.flat_map(|line| line.split([' ', '\t', '(', ')', '"'])).filter(|word| !word.is_empty())
}
