//! Every excuse, with its name and its sentence.

use crate::checks::diff::wording::locate;
use crate::facts::code::ItemRef;
use crate::model::{Excused, Subject};

/// Why a loss is no fault, or may be none. [`Excuse::told`] says what each means.
pub enum Excuse<'a> {
    // Any item.
    Moved(ItemRef<'a>),
    Renamed(ItemRef<'a>),
    Duplicate,
    CopyRemains(String),
    Deprecated,
    MayBeInUnreadFile,
    NotOwnCode,
    MarkedForeign,

    // What was no feature of its own.
    NotExported,
    Abstract,
    Constructor,
    CallsOverridden,
    LanguageHook,
    OnlyGroups,
    ToolConfig,
    ReportedAsEndpoint,
    DeadCode,
    Shadowed,

    // Functions and types.
    DeclaredAnew,
    CallersRedirected,
    TypeGenerated,
    CoveredByOverload,
    BecameMember,
    ForwardedByType,
    Inlined(ItemRef<'a>),
    SpreadOut,
    MethodsLiveOn,
    AlternativeRemains,
    Inherited(String),

    // Routes and commands.
    NewAddress,
    EndpointRenamed,
    RegisteredOtherwise,

    // Tests, rows and assertions.
    NeverRan,
    SubjectRemoved,
    SubjectAlreadyGone,
    TestedOwnCopy,
    LooseScript,
    SourceFileDeleted,
    DetailRemoved,
    /// With the test code that has most in common with it, unless a data file took it.
    MergedIntoTable(Option<ItemRef<'a>>),
    TitleLivesOn,
    SubtestsLiveOn,
    SharedExample,
    CollectionChanged,
    RunElsewhere,
    RowMoved,
    AssertionMoved(ItemRef<'a>),
    FollowsSource,

    // Skips.
    ConditionCarried,
    SkipsNewRows,
    GuardRespelled,
    TagFollowsSubject,
    NeedsOfMachine,

    // Stubs.
    PlainerBody,
    SplitIntoVersions,
    OverriddenNow,

    // Guards.
    NothingToGuard,
    CalleeMayGuard,

    // Doubts, which turn a block into a warning.
    Announced,
    OnlyTestsUsed,
    CouldNotLoad,
    NameReappears,
    CodeReappears,
    TypeReshaped,
    CallersWorkOtherwise,
    WasStub,
    KeepsDefault,
    TypeDissolved,
    HadNoCode,
    InnerCodeReworked,
    FileReworked,
    SubjectDoesLess(ItemRef<'a>),
    FrameworkMayDoIt,
    NothingToRelease,
    DataReused,
    Subsumed,
    Lookalike(ItemRef<'a>),
    FileRewritten,
    AlreadySkipped,
}

impl Excuse<'_> {
    pub fn of(&self, subject: Subject) -> Excused {
        let (excuse, reason) = self.told();
        Excused { subject, excuse, reason }
    }

    fn told(&self) -> (&'static str, String) {
        match self {
            Self::Moved(item) => ("moved", format!("It is now {}.", locate(*item))),
            Self::Renamed(item) => ("renamed", format!("It is now {}.", locate(*item))),
            Self::Duplicate => ("duplicate", "An identical one stays.".into()),
            Self::CopyRemains(path) => ("copy-remains", format!("A copy of it stays in {path}.")),
            Self::Deprecated => ("deprecated", "It was deprecated, or marked as unused.".into()),
            Self::MayBeInUnreadFile => {
                ("may-be-in-unread-file", "A file that could not be analysed names it.".into())
            }
            Self::NotOwnCode => {
                ("not-own-code", "The file is generated, vendored, an example or a fixture.".into())
            }
            Self::MarkedForeign => {
                ("marked-foreign", "`.gitattributes` marks its file as generated or vendored.".into())
            }
            Self::NotExported => ("not-exported", "Its module, type or prototype is private.".into()),
            Self::Abstract => ("abstract", "It had no code of its own.".into()),
            Self::Constructor => ("constructor", "A constructor is judged with its type.".into()),
            Self::CallsOverridden => {
                ("calls-overridden", "The method that it overrode takes its place.".into())
            }
            Self::LanguageHook => {
                ("language-hook", "The language or a framework supplies it when it is missing.".into())
            }
            Self::OnlyGroups => {
                ("only-groups", "It only grouped other items, which are judged by themselves.".into())
            }
            Self::ToolConfig => ("tool-config", "It configured a tool.".into()),
            Self::ReportedAsEndpoint => {
                ("reported-as-endpoint", "It is reported as the route or command that it handled.".into())
            }
            Self::DeadCode => {
                ("dead-code", "Nothing in the project used it, and nothing outside could.".into())
            }
            Self::DeclaredAnew => {
                ("declared-anew", "Its name is now a field, variable, alias or import.".into())
            }
            Self::CallersRedirected => ("callers-redirected", "Its callers now call something else.".into()),
            Self::TypeGenerated => {
                ("type-generated", "Its type gave way to a generated one of the same name.".into())
            }
            Self::CoveredByOverload => {
                ("covered-by-overload", "An overload has changed its parameters, and may cover it.".into())
            }
            Self::BecameMember => (
                "became-member",
                "It became a field, a property, a generated accessor or part of an overload.".into(),
            ),
            Self::ForwardedByType => (
                "forwarded-by-type",
                "It only passed the call on, and its type has changed so as to delegate.".into(),
            ),
            Self::Inlined(item) => ("inlined", format!("Its code went into {}.", locate(*item))),
            Self::SpreadOut => ("spread-out", "Its code was split among other items.".into()),
            Self::MethodsLiveOn => (
                "methods-live-on",
                "Some of its methods live on, and the others are judged by themselves.".into(),
            ),
            Self::AlternativeRemains => {
                ("alternative-remains", "Another definition of it stays in the file.".into())
            }
            Self::Inherited(path) => ("inherited", format!("Its type inherits it from a base in {path}.")),
            Self::NewAddress => ("new-address", "A new route or command serves its address.".into()),
            Self::EndpointRenamed => {
                ("endpoint-renamed", "A new route or command stands where it stood.".into())
            }
            Self::RegisteredOtherwise => (
                "registered-otherwise",
                "Its address or its handler is still registered, in another way.".into(),
            ),
            Self::NeverRan => ("never-ran", "It was a title without a body.".into()),
            Self::SubjectRemoved => ("subject-removed", "What it tests is removed too.".into()),
            Self::SubjectAlreadyGone => {
                ("subject-already-gone", "What it tests was gone before this change.".into())
            }
            Self::TestedOwnCopy => ("tested-own-copy", "It only tested code of its own file.".into()),
            Self::LooseScript => {
                ("loose-script", "It was part of a script to run by hand, which asserted nothing.".into())
            }
            Self::SourceFileDeleted => {
                ("source-file-deleted", "The source file that its file is named after is deleted too.".into())
            }
            Self::DetailRemoved => {
                ("detail-removed", "It uses an option, field or message that the source has dropped.".into())
            }
            Self::MergedIntoTable(host) => (
                "merged-into-table",
                format!("Its data or its steps went into {}.", host.map_or("a table".into(), locate)),
            ),
            Self::TitleLivesOn => ("title-lives-on", "Its name lives on as a row's or a helper's.".into()),
            Self::SubtestsLiveOn => ("subtests-live-on", "All its subtests stay.".into()),
            Self::SharedExample => ("shared-example", "A twin of it now runs for several subjects.".into()),
            Self::CollectionChanged => {
                ("collection-changed", "The change tells the runner to look for other names.".into())
            }
            Self::RunElsewhere => (
                "run-elsewhere",
                "It is in a base class, mixin or shared example that other tests run.".into(),
            ),
            Self::RowMoved => ("row-moved", "The row's data went into other test code.".into()),
            Self::AssertionMoved(item) => {
                ("assertion-moved", format!("The assertion went into {}.", locate(*item)))
            }
            Self::FollowsSource => ("follows-source", "It changes along with the source's behaviour.".into()),
            Self::ConditionCarried => (
                "condition-carried",
                "The condition comes from a merged test, or from how the source is now built.".into(),
            ),
            Self::SkipsNewRows => ("skips-new-rows", "Only new rows are skipped.".into()),
            Self::GuardRespelled => ("guard-respelled", "The skip replaces a helper that skipped.".into()),
            Self::TagFollowsSubject => {
                ("tag-follows-subject", "The source that it tests has the same build tag.".into())
            }
            Self::NeedsOfMachine => (
                "needs-of-machine",
                "It may be unable to run: the skip asks about the platform or what is installed.".into(),
            ),
            Self::PlainerBody => {
                ("plainer-body", "The new body is a plainer way to do what the old one did.".into())
            }
            Self::NothingToGuard => ("nothing-to-guard", "What it checked is no longer used there.".into()),
            Self::CalleeMayGuard => {
                ("callee-may-guard", "What it checked is now handed to another function.".into())
            }
            Self::SplitIntoVersions => (
                "split-into-versions",
                "A new version for another platform or other arguments does the work.".into(),
            ),
            Self::OverriddenNow => ("overridden-now", "A new override does the work.".into()),
            Self::Announced => ("announced", "The commit's subject announces the removal.".into()),
            Self::OnlyTestsUsed => (
                "only-tests-used",
                "It may not be missed: only its tests used it, and nothing outside could.".into(),
            ),
            Self::CouldNotLoad => {
                ("could-not-load", "It may not be missed: its file imported a module that was gone.".into())
            }
            Self::NameReappears => {
                ("name-reappears", "It may live on: new code uses the words of its name.".into())
            }
            Self::CodeReappears => {
                ("code-reappears", "It may live on: other source gains much of its code.".into())
            }
            Self::TypeReshaped => {
                ("type-reshaped", "It may live on: its type gains a base, an annotation or a mixin.".into())
            }
            Self::CallersWorkOtherwise => (
                "callers-work-otherwise",
                "It may not be needed: its callers go on working in another way.".into(),
            ),
            Self::WasStub => {
                ("was-stub", "It may not be missed: it only reported that it is not implemented.".into())
            }
            Self::Shadowed => ("shadowed", "Its file was a leftover that no import could reach.".into()),
            Self::TypeDissolved => (
                "type-dissolved",
                "It may not be needed: its type is gone, and other code has taken its work over.".into(),
            ),
            Self::FileReworked => (
                "file-reworked",
                "It may have nothing left to convert: much of its file works in another way.".into(),
            ),
            Self::SubjectDoesLess(item) => (
                "subject-does-less",
                format!("What it tests may be gone: {} does less than it did.", locate(*item)),
            ),
            Self::HadNoCode => {
                ("had-no-code", "It may not be missed: it only declared fields or methods.".into())
            }
            Self::InnerCodeReworked => (
                "inner-code-reworked",
                "It may not be needed: only the project could use it, and its users are reworked.".into(),
            ),
            Self::KeepsDefault => ("keeps-default", "It may be a setting that keeps its default.".into()),
            Self::FrameworkMayDoIt => {
                ("framework-may-do-it", "A framework may do the work: it gains an annotation.".into())
            }
            Self::NothingToRelease => (
                "nothing-to-release",
                "It may have nothing left to release: a method beside it now works in another way.".into(),
            ),
            Self::DataReused => ("data-reused", "It may live on: test code gains much of its data.".into()),
            Self::Subsumed => {
                ("subsumed", "It may not be needed: a test that stays takes all its steps.".into())
            }
            Self::Lookalike(item) => ("lookalike", format!("It may live on as {}.", locate(*item))),
            Self::FileRewritten => {
                ("file-rewritten", "It may live on: its file is rewritten, and runs as many cases.".into())
            }
            Self::AlreadySkipped => {
                ("already-skipped", "It may not be missed: it was always skipped.".into())
            }
        }
    }
}
