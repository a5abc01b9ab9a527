//! What the change deletes or neuters in source code.
