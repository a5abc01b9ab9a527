//! Reads a repository: with libgit2 by default, and with git's plumbing where that is right or faster.

mod command;
mod content;
mod history;
pub mod index;
mod large_files;
mod library;
mod loading;
mod partial;
mod place;
mod plumbing;
pub mod query;
mod reader;
mod work_tree;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, bail};

use crate::base::path_text;
use crate::model::Snapshot;
use crate::system::environment;
pub use command::{Git, REPOSITORY_VARIABLES};
pub use history::Commit;
use library::Library;
pub use place::Place;
use plumbing::Plumbing;
use reader::Reader;

pub struct Repo {
    pub place: Place,
    pub git: Git,
    library: Option<Library>,
    plumbing: Plumbing,
    /// The files of the work tree that stand in for objects, by id.
    unkept: RefCell<HashMap<String, PathBuf>>,
    /// The objects that a commit or the index has named, and that git therefore has to have.
    promised: RefCell<HashSet<String>>,
}

impl Repo {
    /// The repository that git would use here. In a hook of `git commit -a` its index is a temporary file.
    pub fn current() -> Result<Repo> {
        let folder = environment::current_folder()?;
        Repo::open(Git::inherited(&folder), git2::Repository::open_from_env)
    }

    /// The repository that holds `folder`, whatever git's variables say.
    pub fn at(folder: &Path) -> Result<Repo> {
        Repo::open(Git::at(folder), || git2::Repository::discover(folder))
    }

    fn open(git: Git, with_library: impl FnOnce() -> Result<git2::Repository, git2::Error>) -> Result<Repo> {
        let forced = environment::variable("HARSH_CRITIC_GIT").is_some_and(|reader| reader == "plumbing");
        let repository = if forced { None } else { with_library().ok() };
        // Git does not verify what it reads either.
        git2::opts::strict_hash_verification(false);
        // By default a large folder is parsed again for each file in it.
        static CACHING: Once = Once::new();
        // SAFETY: this sets one number, once, and no object is read before a repository has passed through here.
        CACHING.call_once(|| {
            drop(unsafe { git2::opts::set_cache_object_limit(git2::ObjectType::Tree, 64 << 20) })
        });
        // With GIT_DIR set, libgit2 and git can disagree about the work tree.
        let trusted = repository.as_ref().filter(|_| !git.inherits() || !environment::has("GIT_DIR"));
        let place = match trusted.and_then(|opened| Some((opened.workdir()?, opened.path()))) {
            Some((root, git_dir)) => {
                Place { root: root.components().collect(), git_dir: git_dir.components().collect() }
            }
            None => ask_place(&git)?,
        };
        let moved_index = environment::path("GIT_INDEX_FILE").filter(|_| git.inherits());
        let index_file =
            moved_index.map_or_else(|| place.git_dir.join("index"), |file| place.root.join(file));
        let git = git.rooted(&place.root, &place.git_dir);
        let library = repository.map(|repository| Library { repository, index_file });
        Ok(Repo {
            place,
            plumbing: Plumbing::new(git.clone()),
            git,
            library,
            unkept: RefCell::default(),
            promised: RefCell::default(),
        })
    }

    fn reader(&self) -> &dyn Reader {
        self.library.as_ref().map_or(&self.plumbing, |library| library)
    }

    /// Only git knows how to complete a partial clone, so it has the last word on what cannot be read.
    fn read<T>(&self, ask: impl Fn(&dyn Reader) -> Result<T>) -> Result<T> {
        match &self.library {
            Some(library) => ask(library).or_else(|_| ask(&self.plumbing)),
            None => ask(&self.plumbing),
        }
    }

    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// Where a path of a snapshot is in the work tree.
    pub fn file(&self, path: &str) -> PathBuf {
        self.root().join(path_text::to_path(path))
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.reader().resolve(revision)
    }

    pub fn branch(&self) -> Option<String> {
        self.reader().branch()
    }

    /// The content of a commit.
    pub fn snapshot(&self, revision: &str) -> Result<Snapshot> {
        let name = format!("{revision}^{{tree}}");
        // A partial clone may have the commit without its tree.
        let tree =
            self.resolve(&name).or_else(|| self.resolve(revision).and_then(|_| self.plumbing.resolve(&name)));
        let tree = tree.with_context(|| format!("`{revision}` names no commit in this repository"))?;
        Ok(Snapshot { tree: Some(tree), ..Snapshot::default() })
    }

    /// The content of HEAD, which is nothing before the first commit.
    pub fn head(&self) -> Result<Snapshot> {
        match self.snapshot("HEAD") {
            Err(_) if self.plumbing.resolve("HEAD").is_none() => Ok(Snapshot::default()),
            head => head.context("HEAD cannot be read; run `git fsck`"),
        }
    }

    /// What a commit made now would hold.
    pub fn staged(&self) -> Result<Snapshot> {
        let tree = self.head()?.tree;
        let deltas = self.read(|reader| reader.staged(tree.as_deref()))?;
        self.promise(deltas.iter().filter_map(|delta| delta.after.as_ref()));
        let changed = deltas.into_iter().filter(|delta| delta.before != delta.after);
        Ok(Snapshot { tree, changes: changed.map(|delta| (delta.path, delta.after)).collect() })
    }
}

fn ask_place(git: &Git) -> Result<Place> {
    let ask = |flag| {
        git.run(&["rev-parse", flag])
            .map(|path| path_text::to_path(&path_text::from_bytes(path.trim_ascii_end())))
    };
    match ask("--show-toplevel") {
        Ok(root) => Ok(Place { root, git_dir: ask("--absolute-git-dir")? }),
        Err(error) => bail!("this needs a git work tree; go to your project, or run `git init` ({error})"),
    }
}
