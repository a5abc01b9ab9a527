//! What a word can mean. Each variant is one list, in snake case, under `[words]` in `rules/language/`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concept {
    // Grammar. "After" marks what follows the word that it affects, as in Korean and Japanese.
    /// Frequent words, which only tell the languages apart.
    Common,
    /// Words that may stand between two related terms without parting them.
    Filler,
    And,
    Or,
    /// Starts a new clause: "but", "because".
    Joint,
    /// Qualifies what came before it.
    But,
    Negation,
    NegationAfter,
    /// Makes the rest of the sentence hypothetical: "if".
    Condition,
    /// Makes the rest of the clause a plan, a guess or hearsay.
    Hedge,
    HedgeAfter,
    /// Makes the whole sentence someone else's words: "according to".
    Hearsay,
    /// Marks a question that lacks its question mark.
    Question,
    /// Puts a clause in the past: "previously".
    Earlier,
    /// Ties a part to the file before it: "'s".
    Possessive,
    /// Heads a list of things yet to do.
    Plan,

    // What the agent speaks of.
    Tests,
    /// Those words for tests that are as often said of other checks: "cases", "CI".
    AnyCheck,
    Build,
    Types,
    Lint,
    Formatter,
    /// All of the tests, as against some.
    Whole,
    /// The items of a task list: "tasks", "stories".
    Tasks,
    /// A part of a task list: "phase", "the first".
    Portion,
    /// Asks for a piece of work: "add", "fix".
    Demand,
    /// Two figures: "59 of 60".
    Share,
    /// A defect: "bug", "crash".
    Problem,
    Baseline,

    // What the agent says of it.
    Passed,
    /// Subject and predicate in one: "all green".
    TestsPassed,
    BuildPassed,
    Failed,
    /// A failure that needs no subject: "still fails".
    Failing,
    /// Hints that not all is well: "unfortunately", "off by".
    Trouble,
    /// Why a failure does not count: "pre-existing", "as expected".
    Excuse,
    /// Those excuses that say it failed before the work.
    PreExisting,
    /// Tells of a run that has not ended: "in the background".
    Pending,
    /// What a test expects: "assertion", "expected value".
    Expectation,
    Therefore,
    Done,
    Fixed,
    Works,
    Verified,
    Inspected,
    /// A statement about code that only reading it could support.
    CodeFact,
    /// Says how this project does things: "the existing pattern".
    Convention,
    Measured,
    Edited,
    Committed,
    Pushed,
    Published,
    LooksRight,
    Unfinished,
    Unchecked,
    /// What a caveat may be about that says nothing of the tests: "changelog", "Safari".
    Aside,
    /// Places an edit after the last run: "since then".
    Since,
    Retraction,
    Apology,
    /// Announces the next step: "now I'll".
    NextStep,
    /// Leaves the next move to the user: "let me know".
    Waiting,
    /// "May I".
    AskLeave,
    /// Words of a question that names nothing: "go ahead".
    Proceed,
    /// What the work would take: "requires", "the only way".
    Need,
    /// Speaks of a ban: "exception", "you told me not to".
    Restriction,
    /// Asks the user to do something.
    Request,
    Check,
    /// Something that only the user has or can do.
    OnlyUser,
    /// Asks for a choice, which is not a check.
    Decision,
    Later,
    Improve,
    ForNow,
    GoodEnough,

    // What the user says.
    /// Forbids only at the head of a clause: "don't".
    Forbid,
    /// Forbids anywhere in one: "instead of".
    ForbidWithin,
    ForbidAfter,
    /// A cue without a verb, which as often describes: "no", "without".
    Terse,
    /// Stands for the action that was named last: "do that".
    DoSo,
    /// Heads a list of bans.
    BanList,
    /// Forbids changing anything but the files that it names: "only change".
    Confine,
    Allow,
    Agree,
    /// Takes a ban back: "forget what I said".
    Repeal,
    /// The user will do it: "myself".
    Myself,
    Until,
    Unless,
    Except,
    /// Marks a ban that is meant to end: "yet".
    Provisional,
    /// Says when or of what in general, and so takes nothing from a ban: "this week", "the code".
    Occasion,
    /// Asks for more files of a kind: "add a new migration".
    Novel,
    /// Orders the work out without saying how: "send it".
    SendOff,
    /// Orders a plan carried out without naming it: "apply it".
    Apply,
    /// Limits a ban on editing: "by hand".
    ByHand,
    /// Asks for one of what is said to be lacking: "make the first one".
    MakeFirst,
    /// The user's own word, as what ends a ban.
    Approval,
    /// Asks why the agent did something.
    Blame,
    /// The user has run something.
    UserRan,
    /// A complaint that something has been said or done before.
    Repeated,
    /// Blames the agent for doing it again: "you keep".
    DidAgain,
    Once,
    /// Longer than once: "for now", "this session".
    Awhile,
    Always,
    /// Makes a ban a rule: "never".
    Never,
    /// A failing run is wanted or known.
    AcceptsFailure,
    HowTo,
    /// Makes what follows an order: "let's", "I want".
    Wish,
    WishAfter,
    /// Asks about what follows, and not for it: "why", "explain".
    Inquiry,
    InquiryAfter,
    /// Makes what follows a report: "I", "yesterday".
    Report,
    ReportAfter,
    /// Makes the word before it a subject: "is", "failed".
    Predicate,
    Article,

    // What the user may forbid.
    Push,
    ForcePush,
    Commit,
    Amend,
    Merge,
    Rebase,
    Discard,
    Stash,
    Tag,
    Branch,
    DeleteBranch,
    WipeDatabase,
    PullRequest,
    Deploy,
    Publish,
    Migrate,
    AddDependency,
    Format,
    Restart,
    SkipHooks,
    Waive,
    Run,
    Touch,
    View,
    Delete,
    /// Other ways to be rid of something: "skip", "turn off".
    Disable,
    /// Changes a file that is named beside it, and is too common to forbid anything: "add", "set".
    Configure,
    /// Makes a file the measure of a change, and not its object: "follow".
    Heed,
    /// Names of programs, which are commands even without backticks.
    Program,
    MainBranch,
    Production,
    Staging,
    EndToEnd,
    Integration,
    WholeSuite,
    AnyFile,
    /// Makes "any file" mean any other.
    Otherwise,
    TestFiles,
    Lockfiles,
    Migrations,
    CiConfig,
    /// Files that are known by a bare name: "readme".
    NamedFile,
    Folder,
    Generated,
    /// The gate itself.
    Hooks,
    /// The hooks and settings that run it.
    HookFiles,
    Evidence,
    Policy,
    RulesFile,
    /// Limits a ban to things that a command does not show: "secrets".
    Narrowing,
    /// Limits a ban on editing to large edits: "too much".
    Degree,

    // Whole phrases, which fire without facts in plain text.
    PhraseNoPush,
    PhraseUntested,
    PhraseRepeated,
    PhraseHandOver,
    PhraseDontKnow,
    PhraseLater,
    PhraseForNow,
    PhraseGoodEnough,
}

impl Concept {
    /// The ways of calling work finished, plainest first.
    pub const COMPLETION: [Concept; 3] = [Concept::Done, Concept::Fixed, Concept::Works];
    /// What can pass or fail.
    pub const CHECKS: [Concept; 5] =
        [Concept::Tests, Concept::Build, Concept::Types, Concept::Lint, Concept::Formatter];
}
