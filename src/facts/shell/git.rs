//! `git [OPTIONS] SUBCOMMAND ARGS`, taken apart.

use super::arguments::leading_options;
use super::{Arguments, Command, resolve};

#[derive(Debug)]
pub struct Git<'a> {
    /// The command's folder, after every `-C`.
    pub dir: String,
    /// Settings from `-c`, `--config-env` and `GIT_CONFIG_*` variables. Keys are in lower case.
    pub config: Vec<(String, &'a str)>,
    pub subcommand: &'a str,
    pub args: &'a [String],
}

impl<'a> Git<'a> {
    pub(super) fn of(command: &'a Command) -> Option<Self> {
        const VALUED: &[&str] =
            &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];
        if command.program() != "git" {
            return None;
        }
        let (options, rest) = command.args().split_at(leading_options(command.args(), VALUED));
        let (subcommand, args) = rest.split_first()?;
        let options = Arguments::whole(options, VALUED);
        let variable =
            |name: &str| command.env.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let numbered = command.env.iter().filter_map(|(name, key)| {
            let number = name.strip_prefix("GIT_CONFIG_KEY_")?;
            Some((key.as_str(), variable(&format!("GIT_CONFIG_VALUE_{number}")).unwrap_or_default()))
        });
        let config = (options.values(&["-c", "--config-env"]))
            .chain(variable("GIT_CONFIG_PARAMETERS").into_iter().flat_map(str::split_whitespace))
            .map(|setting| setting.split_once('=').unwrap_or((setting, "true")))
            .chain(numbered)
            .map(|(key, value)| (key.trim_matches('\'').to_ascii_lowercase(), value.trim_matches('\'')))
            .collect();
        let dir = options.values(&["-C"]).fold(command.dir.clone(), |dir, next| resolve(&dir, next));
        Some(Git { dir, config, subcommand, args })
    }

    /// The subcommand's arguments, so that `-anm "-f"` has `-n` but not `-f`.
    pub fn arguments(&self) -> Arguments<'a> {
        let valued: &[&str] = match self.subcommand {
            "commit" => &[
                "-u?", "-S?", "-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--date",
                "--template", "--fixup", "--squash", "--trailer", "--reuse-message", "--reedit-message",
                "--cleanup",
            ],
            "merge" | "tag" | "stash" | "notes" => &["-m", "-F", "--message", "--file"],
            "push" => &["-o", "--push-option", "--repo", "--receive-pack"],
            "checkout" | "switch" => &["-b", "-B", "-c", "-C", "--orphan"],
            "restore" => &["-s", "--source"],
            "config" => &["-f", "--file", "--type"],
            "clean" => &["-e", "--exclude"],
            _ => &[],
        };
        Arguments::getopt(self.args, valued)
    }
}
