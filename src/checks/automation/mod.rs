//! Checks switched off in CI files, package scripts, Makefiles and tool configs.
