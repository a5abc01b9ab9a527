//! The one reader of test-runner output, which serves `qa` and transcripts.
