# Installed by `harsh-critic install`, which replaces this file on an upgrade.
name: harsh-critic
description: Denies forbidden tool calls and refuses a false "done".
