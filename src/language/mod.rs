//! Finds claims, prohibitions and phrases in human language, from the word lists in `rules/`.
