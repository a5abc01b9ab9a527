//! The one shell parser, which serves CI files, transcripts and the pre-tool guard.
