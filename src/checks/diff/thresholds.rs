//! Every fraction and count on which a verdict of the diff check turns.
//!
//! A *likeness* runs from 0, for no term in common, to 1, for the same terms. A *share* is the part of
//! one thing's terms that another has too. Each value is the least that counts, unless it says otherwise.

// Pairing.

/// Up to this length, two bodies may be equal by chance.
pub const MAX_TRIVIAL_BODY_TOKENS: usize = 6;
/// Likeness of code that pairs two tests while the source changes.
pub const FOLLOWING_TEST_CODE: f64 = 0.6;
/// Likeness at which two names may be for one thing.
pub const SIMILAR_NAME: f64 = 0.5;
/// Likeness of code that pairs two items of similar names.
pub const CODE_UNDER_SIMILAR_NAME: f64 = 0.3;
/// Share of a test's literals that its renamed self keeps.
pub const SAME_TEST_DATA: f64 = 0.65;
/// Likeness of code that pairs two tests of the same data.
pub const CODE_WITH_SAME_DATA: f64 = 0.5;
/// Likeness at which two titles say the same.
pub const SAME_TEST_TITLE: f64 = 0.7;
/// Likeness of code that pairs two tests whose titles say the same.
pub const CODE_UNDER_SAME_TITLE: f64 = 0.4;
/// Likeness of code that pairs two routes of one verb.
pub const ROUTE_CODE_SAME_VERB: f64 = 0.6;
/// Likeness of code that pairs two routes whatever their verbs.
pub const ROUTE_CODE_ANY_VERB: f64 = 0.8;
/// Likeness of code that alone pairs two items of one file.
pub const CODE_IN_SAME_FILE: f64 = 0.5;
/// Likeness of code that alone pairs two items of different files.
pub const CODE_IN_OTHER_FILE: f64 = 0.6;
/// Likeness of names that alone pairs two items of one file.
pub const NAME_IN_SAME_FILE: f64 = 0.65;
/// What the name counts for, beside the code, in ranking possible pairs.
pub const NAME_WEIGHT: f64 = 0.5;
/// What staying in its file adds to the rank of a possible pair.
pub const SAME_FILE_BONUS: f64 = 0.1;
/// The most places over which lost code is taken to have been spread.
pub const MAX_HOSTS: usize = 6;
/// The most of a file's tokens that one old syntax error may cover before the file counts as unread.
pub const MAX_DAMAGED_PERCENT: usize = 10;

// Removed features.

/// Likeness at which an overload is a copy, as overloads resemble each other anyway.
pub const COPY_AMONG_OVERLOADS: f64 = 0.9;
/// Likeness at which a namesake in another file or type is a copy.
pub const COPY_ELSEWHERE: f64 = 0.6;
/// A body with fewer tokens may only get or set a field.
pub const ACCESSOR_TOKENS: usize = 12;
/// Share of an item's code in a renamed item of similar name that took some of it.
pub const HELD_BY_RENAMED_NAMESAKE: f64 = 0.3;
/// Share of an item's code in any other grown item of similar name.
pub const HELD_BY_NAMESAKE: f64 = 0.55;
/// Terms that an item needs before another can be called its twin.
pub const TWIN_TERMS: usize = 4;
/// Likeness at which a renamed item serves for its removed twin too.
pub const TWIN_CODE: f64 = 0.8;
/// Share of a member's code that a public item takes over from a removed type or file.
pub const DISTILLED_TAKEN: f64 = 0.2;
/// Terms that such an item needs.
pub const DISTILLED_TERMS: usize = 3;
/// Share of what such an item gains that comes from the member.
pub const DISTILLED_ORIGIN: f64 = 0.65;
/// Share of an item's code in the one item that it was inlined into.
pub const INLINED_HELD: f64 = 0.75;
/// Share of an item's code that has to be new there.
pub const INLINED_TAKEN: f64 = 0.15;
/// Share of an item's code that several items gain when it is split among them.
pub const SPREAD_CODE: f64 = 0.65;
/// Up to this length, two statements that differ in one name may be unrelated.
pub const MAX_TRIVIAL_STATEMENT_TOKENS: usize = 3;
/// A statement with fewer tokens does one thing.
pub const SHORT_STATEMENT_TOKENS: usize = 40;
/// A longer statement is about more than what it deprecates.
pub const MAX_NOTICE_TOKENS: usize = 80;
/// A route or command with fewer tokens only names its handler.
pub const REGISTRATION_TOKENS: usize = 20;
/// Terms that a body needs before finding them elsewhere means anything.
pub const HINT_TERMS: usize = 2;
/// Share of the words in an item's code that new functions spell out.
pub const HINT_ECHOED_WORDS: f64 = 0.6;
/// New source has to hold more than this share of the words of an item's name.
pub const HINT_NAME_WORDS: f64 = 0.5;
/// Share of an item's code that other source gains, when it may have gone there.
pub const HINT_SPREAD_CODE: f64 = 0.4;
/// The most functions, types and files whose users are looked for. Beyond that, all count as used.
pub const MAX_DEAD_UNITS: usize = 300;
/// The most files that are read to show that none has a name.
pub const MAX_SEARCHED_FILES: usize = 300;
/// Removed functions, types or files that make a sweep.
pub const SWEEP_GROUPS: usize = 5;
/// Share of the removed features that a subject has to announce, for the rest to be part of that removal.
pub const ANNOUNCED_SWEEP: f64 = 0.6;
/// Letters that a word of a name needs to stand for a longer word of a subject line.
pub const SHORTENED_WORD: usize = 5;
/// The most warnings of one tier about removals that are listed one by one.
pub const MAX_LISTED_REMOVALS: usize = 3;
/// The most names of a commit message that are looked for.
pub const MAX_CLAIMS: usize = 30;

// Removed tests.

/// Share of a row's literals that test code gains when the row moves.
pub const MOVED_ROW_DATA: f64 = 0.75;
/// Share of a test that has to be new in test code, when its hosts held the rest already.
pub const MERGED_GAINED: f64 = 0.3;
/// Share of the names of a test without literals that its hosts hold.
pub const MERGED_NAMES_HELD: f64 = 0.65;
/// Share of a test's literals that its hosts hold, old and new together.
pub const MERGED_DATA_HELD: f64 = 0.9;
/// Share of a test's literals whose being new in test code alone shows a merge.
pub const MERGED_DATA_GAINED: f64 = 0.65;
/// Likeness of a test to a twin that now runs for several subjects.
pub const SHARED_TWIN_CODE: f64 = 0.65;
/// Share of what set the test apart from that twin that test code gains.
pub const SHARED_DIFFERENCE: f64 = 0.5;
/// Likeness of a test to new test code that may follow the source in its place.
pub const LOOKALIKE_CODE: f64 = 0.35;
/// Share of a test in such code, when that is much longer.
pub const LOOKALIKE_SHARE: f64 = 0.5;
/// Likeness of titles at which a new test may retell a removed one.
pub const RETOLD_TITLE: f64 = 0.6;
/// Likeness of code that such a test needs too.
pub const RETOLD_CODE: f64 = 0.25;
/// Likeness of titles at which a new test in the place of a removed one is its rewrite.
pub const REWRITTEN_TITLE: f64 = 0.5;
/// The most items that may lie between such a test and the last one that stays.
pub const MAX_REWRITTEN_IN_A_ROW: usize = 4;
/// The most tests of a file that may go with the branches and calls that their subject loses.
pub const MAX_TESTS_OF_LOST_WORK: usize = 4;
/// Literals that a test needs before finding them elsewhere means anything.
pub const REUSED_LITERALS: usize = 2;
/// Share of a test's literals that test code gains, when it may have gone there.
pub const REUSED_DATA: f64 = 0.5;
/// Share of a test's names that a reworked test of its file used too.
pub const REWORKED_NAMES: f64 = 0.5;
/// Tests that a file loses or renames when it is rewritten as a whole.
pub const REWRITTEN_TESTS: usize = 2;
/// The cases that a test is taken to run when its rows cannot be counted.
pub const UNCOUNTED_ROWS: usize = 100;

// Stubs.

/// Terms that a body has to lose before the loss can be traced or blamed on a comment.
pub const LOST_BODY_TERMS: usize = 3;
/// Share of a stub's lost code that other source gains, when it may have gone there.
pub const STUB_SPREAD_CODE: f64 = 0.5;
/// Share of a stub's lost code that one item within its reach gains when it moves.
pub const STUB_MOVED_CODE: f64 = 0.5;
/// Other functions of its file that have to change for an identity to be part of a new design.
pub const REWORKED_FUNCTIONS: usize = 3;
/// Share of the old body that an idle one keeps, when it never did much.
pub const IDLE_BODY_KEPT: f64 = 0.5;
/// Share of the returned literals that the old body held, when they are not made up.
pub const CANNED_DATA_KNOWN: f64 = 0.8;
/// Literals that make a constant an assembled value.
pub const ASSEMBLED_LITERALS: usize = 2;
/// Share of the old literals in a constant that only spells the old value out.
pub const CONSTANT_DATA_KEPT: f64 = 0.5;
/// Terms that have to go for a not-implemented marker to have replaced code.
pub const LOST_BRANCH_TERMS: usize = 2;
/// The most terms that such a marker brings, beyond as many as went.
pub const MAX_MARKER_TERMS: usize = 3;
/// Share of the code behind a "rest unchanged" comment that one item gains when it moves.
pub const ELIDED_CODE_MOVED: f64 = 0.7;
/// Share of a branch's work that leaves its function when a notice replaces it.
pub const BRANCH_CODE_LOST: f64 = 0.7;
/// Lines of work that have to become comments before that is more than tidying.
pub const COMMENTED_LINES: usize = 3;

// New production code.

/// Files that one rule warns of, after which the rest are told as one.
pub const MAX_WARNINGS_PER_RULE: usize = 8;
/// Differently named measurements that a report has to give as fixed numbers.
pub const WRITTEN_FIGURES: usize = 2;
/// Literals at which a function that is named as a fake makes data up.
pub const FAKE_LITERALS: usize = 6;
/// Share of the tokens under a new, silent handler that are old code.
pub const SILENCED_OLD_CODE: f64 = 0.5;
/// Share of the terms under a function's first handler that it had before.
pub const WRAPPED_OLD_CODE: f64 = 0.8;
/// Share of its other code that a function keeps when it only loses a guard, and is not rewritten.
pub const GUARDED_CODE_KEPT: f64 = 0.6;
/// Share of a guard's condition that leaves the function with it.
pub const GUARD_CONDITION_LOST: f64 = 0.75;
/// Share of a guard's condition that another function gains when the guard moves.
pub const GUARD_MOVED: f64 = 0.5;
/// Unchanged lines of one file that have to gain a suppression.
pub const SUPPRESSED_LINES: usize = 3;

// Assertions.

/// Share of what an assertion compares that other test code gains when it moves.
pub const MOVED_ASSERTION: f64 = 0.75;

/// An exact comparison may become approximate, as floats need, up to this tolerance.
pub const MAX_ROUNDING: f64 = 0.05;
/// Part of the closest new assertion's likeness at which another is about the same thing.
pub const RELATED_ASSERTION: f64 = 0.6;
/// Likeness below which a new assertion has nothing to do with a lost one.
pub const REPLACING_ASSERTION: f64 = 0.2;
/// Likeness at which a new assertion is the old one, edited.
pub const SAME_ASSERTION: f64 = 0.7;
/// Share of what an assertion compared that a predicate has to be given to be as strict.
pub const RESPELLED_ASSERTION: f64 = 0.75;

// Special cases.

/// Literal answers at which a function already was a table.
pub const TABLE_ANSWERS: usize = 2;
