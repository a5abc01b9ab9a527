//! Programs whose job is to run the rest of their command line.

use super::arguments::leading_options;
use super::{Arguments, Command, program_name, resolve, unversioned};
use crate::base::words::is_among;

type Names = &'static [&'static str];

/// The programs, the subcommands that make them wrappers, their options that take a value, and the
/// number of operands before the wrapped command.
const WRAPPERS: &[(Names, Names, Names, usize)] = &[
    (&["env", "cross-env", "cross-env-shell"], &[], &["-u", "-C", "--unset", "--chdir"], 0),
    (&["sudo", "doas"], &[], &["-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "--user", "--group"], 0),
    (
        &[
            "command", "builtin", "exec", "nohup", "setsid", "unbuffer", "chronic", "caffeinate", "winpty",
            "busybox", "rtk",
        ],
        &[],
        &["-a"],
        0,
    ),
    (&["time"], &[], &["-f", "-o"], 0),
    (&["timeout", "gtimeout"], &[], &["-s", "-k", "--signal", "--kill-after"], 1),
    (&["flock", "taskset"], &[], &["-w", "-E"], 1),
    (&["nice", "ionice", "stdbuf"], &[], &["-n", "-c", "-i", "-o", "-e"], 0),
    (&["xargs"], &[], &["-n", "-I", "-P", "-L", "-d", "-s", "-a", "-E"], 0),
    (&["xvfb-run"], &[], &["-s", "-n", "-e", "-f", "--server-args"], 0),
    (&["dotenv"], &[], &["-e", "-c", "-v"], 0),
    (&["npx", "pnpx", "bunx"], &[], &["-p", "--package"], 0),
    (
        &["c8", "nyc"],
        &[],
        &[
            "-r", "-x", "-n", "-o", "--reporter", "--lines", "--branches", "--functions", "--statements",
            "--include", "--exclude",
        ],
        0,
    ),
    (
        &["npm", "pnpm", "yarn", "bun"],
        &["exec", "dlx", "x"],
        &["-p", "-w", "-F", "-C", "--package", "--filter", "--workspace", "--dir"],
        0,
    ),
    (&["uvx"], &[], &["-p", "--python", "--from", "--with"], 0),
    (
        &["uv"],
        &["run"],
        &[
            "-p", "-w", "--python", "--with", "--with-requirements", "--with-editable", "--extra", "--group",
            "--only-group", "--no-group", "--package", "--project", "--directory", "--env-file",
            "--resolution", "--index",
        ],
        0,
    ),
    (
        &["poetry", "pipenv", "pdm", "rye", "pipx", "pixi", "conda", "mamba", "micromamba"],
        &["run"],
        &["-n", "-p", "-e", "-C", "--name", "--environment"],
        0,
    ),
    (&["bundle", "rbenv", "pyenv", "asdf", "mise", "opam", "composer"], &["exec"], &[], 0),
    (&["direnv"], &["exec"], &[], 1),
    (&["rustup"], &["run"], &[], 1),
    (
        &["coverage"],
        &["run"],
        &["--source", "--rcfile", "--include", "--omit", "--data-file", "--context", "--concurrency"],
        0,
    ),
];

pub fn unwrap(command: &mut Command) {
    let mut start = 0;
    while let Some(length) = wrapper_length(&command.words[start..]) {
        let wrapper = &command.words[start..start + length];
        if let Some(pair) =
            wrapper.windows(2).find(|pair| is_among(&pair[0], &["-C", "--chdir", "--directory", "--dir"]))
        {
            command.dir = resolve(&command.dir, &pair[1]);
        }
        start += length;
        while let Some((name, value)) = command.words.get(start).and_then(|word| assignment(word)) {
            command.env.push((name.to_owned(), value.to_owned()));
            start += 1;
        }
    }
    command.wrappers = command.words.drain(..start).collect();
}

pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    word.split_once('=').filter(|(name, _)| is_name(name))
}

fn wrapper_length(words: &[String]) -> Option<usize> {
    let program = program_name(words.first()?);
    let length = if is_among(unversioned(program), &["python", "py", "pypy"]) {
        let options = 1 + leading_options(&words[1..], &["-W", "-X", "-c"]);
        let last = &words[options - 1];
        (last.starts_with('-') && !last.starts_with("--") && last.ends_with('m')).then_some(options)?
    } else {
        let (_, subcommands, valued, operands) = WRAPPERS.iter().find(|row| is_among(program, row.0))?;
        let mut length = 1 + leading_options(&words[1..], valued);
        if program == "env"
            && words[1..length].iter().any(|option| is_among(option, &["-S", "--split-string"]))
        {
            return None;
        }
        if program == "command" && words[1..length].iter().any(|option| is_among(option, &["-v", "-V"])) {
            return None;
        }
        if program == "rtk" && words.get(length).is_some_and(|word| is_among(word, &["test", "err", "proxy"]))
        {
            length += 1;
        }
        if !subcommands.is_empty() {
            words.get(length).filter(|word| is_among(word, subcommands))?;
            length += 1 + leading_options(&words[length + 1..], valued);
        }
        length + operands
    };
    (length < words.len()).then_some(length)
}

/// The script that a shell is asked to run, and the shell's options.
pub fn inner_script(command: &Command) -> Option<(String, &[String])> {
    let args = command.args();
    match command.program() {
        "eval" => Some((args.join(" "), &[])),
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => {
            let ends_in_o = |word: &String| word.starts_with('-') && word.ends_with('o');
            let count = (0..args.len())
                .take_while(|&at| args[at].starts_with('-') || (at > 0 && ends_in_o(&args[at - 1])))
                .count();
            let (options, operands) = args.split_at(count);
            let has_c =
                |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
            let script = match operands.first() {
                Some(script) if options.iter().any(has_c) => script,
                Some(_) => return None,
                None => command.input.as_ref()?,
            };
            Some((script.clone(), options))
        }
        "env" => {
            let at = args.iter().position(|word| is_among(word, &["-S", "--split-string"]))?;
            Some((args[at + 1..].join(" "), &[]))
        }
        "pwsh" | "powershell" | "cmd" => {
            let at = args
                .iter()
                .position(|word| is_among(&word.to_ascii_lowercase(), &["-c", "-command", "/c"]))?;
            Some((args[at + 1..].join(" "), &[]))
        }
        _ => None,
    }
}

/// The script that a program runs in the course of its own work.
pub fn side_script(command: &Command) -> Option<String> {
    let args = command.args();
    if command.program() == "find" {
        let start = args.iter().position(|word| is_among(word, &["-exec", "-execdir"]))? + 1;
        let words: Vec<_> = args[start..]
            .iter()
            .map(String::as_str)
            .take_while(|word| !is_among(word, &[";", "+"]))
            .collect();
        // Other programs matter for the files that they change, which `find` itself accounts for.
        return shlex::try_join(words).ok().filter(|script| script.starts_with("git "));
    }
    let git = command.git()?;
    match git.subcommand {
        "submodule" => {
            let after = git.args.iter().skip_while(|word| *word != "foreach").skip(1);
            let words: Vec<_> = after.map(String::as_str).skip_while(|word| word.starts_with('-')).collect();
            (!words.is_empty()).then(|| words.join(" "))
        }
        "rebase" => {
            Arguments::getopt(git.args, &["-x", "--exec"]).values(&["-x", "--exec"]).next().map(str::to_owned)
        }
        _ => None,
    }
}
