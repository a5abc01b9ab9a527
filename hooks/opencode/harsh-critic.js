// Installed by `harsh-critic install`, which replaces this file on an upgrade.
// OpenCode has no command hooks, so this plugin hands each event to `harsh-critic hook opencode`.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/** @typedef {{ reason?: string, additionalContext?: string, systemMessage?: string }} Answer */

/** @type {import("@opencode-ai/plugin").Plugin} */
export const HarshCritic = async ({ client, directory, worktree }) => {
  const isGlobal = !import.meta.url.includes("/.opencode/");
  const args = ["hook", "opencode", ...(isGlobal ? ["--global"] : [])];
  // The user's own plugin runs in strangers' repositories too, so it never looks in the project.
  const pinned = isGlobal ? [] : ["node_modules/.bin", ".venv/bin", "venv/bin"].map((it) => join(worktree, it));
  const own = [".local/bin", ".cargo/bin"].map((it) => join(homedir(), it));
  const folders = [...pinned, ...(process.env.PATH ?? "").split(delimiter), ...own];
  const program = folders.map((it) => join(it, "harsh-critic")).find((it) => existsSync(it)) ?? "harsh-critic";
  /**
   * Each session's latest message, if no tool call has followed it. `session.idle` does not carry it.
   * @type {Map<string, string>}
   */
  const lastWords = new Map();
  let hasReportedFailure = false;

  /** @param {string} message */
  function tellUser(message) {
    if (!process.stdout.isTTY) console.error(message);
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  /**
   * Waits for the answer, because `opencode run` exits without awaiting its event handlers.
   * @param {string} event
   * @param {object} payload
   * @returns {Answer}
   */
  function ask(event, payload) {
    try {
      const input = JSON.stringify({ hook_event_name: event, cwd: directory, ...payload });
      const run = spawnSync(program, args, { input, encoding: "utf8", timeout: 60_000 });
      if (run.error) throw run.error;
      /** @type {Answer} */
      const answer = JSON.parse(run.stdout);
      if (answer.systemMessage) tellUser(answer.systemMessage);
      return answer;
    } catch (error) {
      if (!hasReportedFailure) tellUser(`[harsh-critic] The check did not run: ${error}`);
      hasReportedFailure = true;
      return {};
    }
  }

  return {
    "chat.message": async (input, output) => {
      lastWords.delete(input.sessionID);
      ask("chat.message", { input, output });
    },
    "tool.execute.before": async (input, output) => {
      lastWords.delete(input.sessionID);
      const { reason } = ask("tool.execute.before", { input, output });
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async (input, output) => {
      const { additionalContext } = ask("tool.execute.after", { input, output });
      if (additionalContext) output.output += `\n${additionalContext}`;
    },
    event: async ({ event }) => {
      if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type === "text" && part.time?.end && !part.synthetic) lastWords.set(part.sessionID, part.text);
      } else if (event.type === "session.created" && event.properties.info.parentID) {
        ask(event.type, { event });
      } else if (event.type === "session.idle") {
        const id = event.properties.sessionID;
        const { reason } = ask(event.type, { event, last_assistant_message: lastWords.get(id) ?? "" });
        lastWords.delete(id);
        if (!reason) return;
        // A stop cannot be vetoed, so the session is sent back to work.
        tellUser(reason);
        await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reason, synthetic: true }] } });
      }
    },
  };
};
