#!/usr/bin/env node
// Starts the program from the package that was installed for this platform.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const holder = `harsh-critic-${process.platform}-${process.arch}`;
const file = process.platform === "win32" ? "harsh-critic.exe" : "harsh-critic";

/**
 * Status 1 means that nothing could be judged.
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`harsh-critic: error: ${cause}`);
  process.exit(1);
}

/** @returns {string} */
function locate() {
  try {
    return createRequire(import.meta.url).resolve(`${holder}/${file}`);
  } catch {
    return fail(`the package ${holder} is missing; install optional dependencies, or build from source`);
  }
}

const child = spawn(locate(), process.argv.slice(2), { stdio: "inherit" });
// The program winds up by itself, and ends what it has started.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start ${holder}: ${error.message}`));
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal ?? "SIGTERM"]));
