//! Language-neutral outlines of source files, from tree-sitter.
