//! The files that a command changes, as far as its words tell.

use super::{Arguments, Command, Git, program_name, resolve, unversioned};
use crate::base::paths::file_name;
use crate::base::words::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Write,
    Remove,
    /// Permissions or owner.
    Mode,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    pub path: String,
    pub effect: Effect,
}

type Touched = Vec<(String, Effect)>;

pub fn touches(command: &Command) -> Vec<Touch> {
    let (dir, named) = match command.git() {
        Some(git)
            if git.subcommand == "apply" && !git.arguments().has(&["--check", "--stat", "--cached"]) =>
        {
            (git.dir.clone(), by_patch(command.input.as_deref().unwrap_or_default()))
        }
        Some(git) => (git.dir.clone(), by_git(&git)),
        None => (command.dir.clone(), by_program(command)),
    };
    let redirected = command.redirects.iter().map(|path| (&command.dir, path, Effect::Write));
    (redirected.chain(named.iter().map(|(path, effect)| (&dir, path, *effect))))
        .filter(|(_, path, _)| !path.is_empty() && !path.starts_with("/dev/"))
        .map(|(dir, path, effect)| {
            let path = resolve(dir, path);
            Touch { path: if path.is_empty() { ".".to_owned() } else { path }, effect }
        })
        .collect()
}

fn all<'a>(paths: impl IntoIterator<Item = &'a str>, effect: Effect) -> Touched {
    paths.into_iter().map(|path| (path.to_owned(), effect)).collect()
}

fn by_program(command: &Command) -> Touched {
    let args = command.args();
    let read = |valued| Arguments::getopt(args, valued);
    match command.program() {
        "rm" | "rmdir" | "unlink" | "shred" | "trash" | "rimraf" => all(read(&[]).operands, Effect::Remove),
        "tee" | "sponge" | "ed" | "ex" => all(read(&["-c"]).operands, Effect::Write),
        "touch" | "truncate" => all(read(&["-s", "-r", "-d", "-t", "--size"]).operands, Effect::Write),
        "cp" | "ln" | "install" | "rsync" => {
            transfer(&read(&["-t", "-m", "-o", "-g", "-S", "--exclude"]), false)
        }
        "mv" => transfer(&read(&["-t", "-S"]), true),
        "chmod" | "chown" | "chgrp" | "chattr" => {
            // A mode such as `-x` looks like an option.
            let is_option =
                |word: &&str| word.starts_with("--") || is_among(word, &["-R", "-f", "-v", "-c", "-h"]);
            all(args.iter().map(String::as_str).filter(|word| !is_option(word)).skip(1), Effect::Mode)
        }
        "sed" | "gsed" => in_place(read(&["-e", "-f", "-i?", "--expression", "--file"])),
        "perl" | "ruby" => {
            [in_place(read(&["-e", "-I", "-M", "-i?"])), all(scripted_writes(command), Effect::Write)]
                .concat()
        }
        "yq" if read(&[]).has(&["-i", "--inplace"]) => all(read(&[]).operands.pop(), Effect::Write),
        "awk" | "gawk" if args.iter().any(|word| word == "inplace") => {
            all(read(&["-i", "-v", "-F"]).operands.into_iter().skip(1), Effect::Write)
        }
        "dd" => all(args.iter().filter_map(|word| word.strip_prefix("of=")), Effect::Write),
        "curl" | "sort" => all(read(&["-o", "--output"]).values(&["-o", "--output"]), Effect::Write),
        "wget" => all(read(&["-O"]).values(&["-O", "--output-document"]), Effect::Write),
        "find" => by_find(args),
        "patch" | "apply_patch" | "applypatch" => {
            by_patch(command.input.as_deref().or(args.first().map(String::as_str)).unwrap_or_default())
        }
        program if is_among(unversioned(program), &["python", "node", "bun", "deno"]) => {
            all(scripted_writes(command), Effect::Write)
        }
        program => by_cmdlet(program, args),
    }
}

/// Quoted paths that an inline script, such as `python -c`, seems to write or remove.
fn scripted_writes(command: &Command) -> Vec<&str> {
    const BEFORE: [&str; 8] = [
        "writeFileSync(", "writeFile(", "appendFileSync(", "File.write(", "remove(", "unlink(",
        "unlinkSync(", "rmSync(",
    ];
    const AFTER: [&str; 7] = [",'w", ",\"w", ",'a", ",\"a", ",mode=", ").write_", ").unlink("];
    let mut paths = Vec::new();
    for script in command.args().iter().chain(&command.input) {
        for (at, opening) in script.match_indices(['\'', '"']) {
            let Some((path, after)) = script[at + 1..].split_once(opening) else { continue };
            let after: String = after.chars().take(16).filter(|c| *c != ' ').collect();
            let is_written = BEFORE.iter().any(|call| script[..at].ends_with(call))
                || AFTER.iter().any(|rest| after.starts_with(rest));
            paths.extend(
                (is_written && path.contains(['.', '/']) && !path.contains(['\n', '(', ','])).then_some(path),
            );
        }
    }
    paths
}

/// PowerShell's own commands, whose names and options may be in any case.
fn by_cmdlet(name: &str, args: &[String]) -> Touched {
    const VALUED: &[&str] = &["-value", "-itemtype", "-encoding", "-erroraction", "-exclude", "-inputobject"];
    let is_value = |at: usize| at > 0 && is_among(&args[at - 1].to_ascii_lowercase(), VALUED);
    let paths = args.iter().enumerate().filter(|(at, word)| !word.starts_with('-') && !is_value(*at));
    let paths = paths.flat_map(|(_, list)| list.split(','));
    match name.to_ascii_lowercase().as_str() {
        "remove-item" | "ri" | "del" | "erase" | "rd" => all(paths, Effect::Remove),
        "set-content" | "add-content" | "clear-content" | "out-file" | "new-item" => {
            all(paths.take(1), Effect::Write)
        }
        name @ ("copy-item" | "move-item" | "rename-item") => {
            transfer(&Arguments { operands: paths.collect(), ..Arguments::default() }, name != "copy-item")
        }
        _ => Vec::new(),
    }
}

/// `cp` and `mv`. The words do not always say whether the target is a folder.
fn transfer(arguments: &Arguments, removes: bool) -> Touched {
    let mut sources = arguments.operands.clone();
    let folder = arguments.values(&["-t", "--target-directory"]).next();
    let Some(target) = folder.or_else(|| sources.pop().filter(|_| !sources.is_empty())) else {
        return Vec::new();
    };
    let is_folder = folder.is_some() || sources.len() > 1 || target.ends_with(['/', '.']);
    let mut touched = if removes { all(sources.iter().copied(), Effect::Remove) } else { Vec::new() };
    if is_folder {
        touched
            .extend(sources.iter().map(|source| (format!("{target}/{}", file_name(source)), Effect::Write)));
    } else {
        touched.push((target.to_owned(), Effect::Write));
    }
    touched
}

fn in_place(arguments: Arguments) -> Touched {
    if !arguments.has(&["-i", "--in-place"]) {
        return Vec::new();
    }
    let has_script = arguments.has(&["-e", "-f", "--expression", "--file"]);
    let operands = arguments.operands.into_iter().filter(|word| !word.is_empty());
    all(operands.skip(usize::from(!has_script)), Effect::Write)
}

fn by_find(args: &[String]) -> Touched {
    let after = |names| args.windows(2).find(|pair| is_among(&pair[0], names)).map(|pair| pair[1].as_str());
    let effect = match after(&["-exec", "-execdir"]).map(program_name) {
        _ if args.iter().any(|word| word == "-delete") => Effect::Remove,
        Some("rm" | "unlink") => Effect::Remove,
        Some("chmod") => Effect::Mode,
        Some("sed" | "perl") if args.iter().any(|word| word == "-i" || word == "-pi") => Effect::Write,
        _ => return Vec::new(),
    };
    let pattern = after(&["-name", "-iname"]).unwrap_or("*");
    let roots = args.iter().take_while(|word| !word.starts_with(['-', '(', '!']));
    roots.map(|root| (format!("{root}/**/{pattern}"), effect)).collect()
}

fn by_patch(patch: &str) -> Touched {
    const HEADERS: [(&str, Effect); 5] = [
        ("*** Add File: ", Effect::Write),
        ("*** Update File: ", Effect::Write),
        ("*** Move to: ", Effect::Write),
        ("*** Delete File: ", Effect::Remove),
        ("+++ b/", Effect::Write),
    ];
    let named = |line: &str| {
        HEADERS
            .iter()
            .find_map(|(header, effect)| Some((line.strip_prefix(header)?.trim().to_owned(), *effect)))
    };
    patch.lines().filter_map(named).collect()
}

fn by_git(git: &Git) -> Touched {
    let arguments = git.arguments();
    match git.subcommand {
        "rm" | "mv" if arguments.has(&["-n", "--dry-run", "--cached"]) => Vec::new(),
        "rm" => all(arguments.operands, Effect::Remove),
        "mv" => transfer(&arguments, true),
        "restore" if arguments.has(&["-W", "--worktree"]) || !arguments.has(&["-S", "--staged"]) => {
            all(arguments.operands, Effect::Write)
        }
        "checkout" => {
            all(git.args.iter().map(String::as_str).skip_while(|word| *word != "--").skip(1), Effect::Write)
        }
        _ => Vec::new(),
    }
}
