// Runs Tenter's hook executables for a host whose hooks are JavaScript. Nothing here throws
// or waits without a deadline: in these hosts an exception denies the tool.

import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @import { Hook, Installation, Payload, Reply } from "./types.d.ts" */

/** @type {Installation} */
const INSTALLATION = { host: "", inProject: false, hint: null, hooks: {} };

/** @type {Set<Promise<Reply>>} */
const running = new Set();

/** @type {boolean | undefined} */
let isOnPath;

/**
 * A folder that a variable can move.
 * @param {string} variable
 * @param {string} usual From the user's home.
 */
function folder(variable, usual) {
  return process.env[variable]?.replace(/^~(?=[\\/]|$)/, homedir) || join(homedir(), usual);
}

/**
 * A project's copy does nothing while the user's can start the guard, so that each event counts once.
 * @param {string} variable
 * @param {string} usualFolder
 * @param {string} usersCopy
 */
export function yields(variable, usualFolder, usersCopy) {
  if (!INSTALLATION.inProject) return false;
  try {
    const source = readFileSync(join(folder(variable, usualFolder), usersCopy), "utf8");
    const installation = JSON.parse(/^const INSTALLATION = (.*);/m.exec(source)?.[1] ?? "");
    return existsSync(installation.hooks["pre-tool-use"].program);
  } catch {
    return false;
  }
}

/** A host may load only one plugin of a name. */
export const PLUGIN_ID = INSTALLATION.inProject ? "tenter-project" : "tenter";

/**
 * A committed shim holds no path, and looks in the Tenter home and then on PATH.
 * @param {Hook} hook
 */
function findHook(hook) {
  const inHome = join(folder("TENTER_HOME", ".tenter"), "bin", process.platform === "win32" ? `${hook}.exe` : hook);
  if (existsSync(inHome)) return [inHome];
  isOnPath ??= spawnSync("tenter", ["run-hook"], { stdio: "ignore", timeout: 5000, windowsHide: true }).status === 0;
  return isOnPath ? ["tenter", "run-hook", hook] : [];
}

/**
 * The reply in place of a hook's, where Tenter is not installed.
 * @param {Hook} hook
 * @param {Payload} payload
 * @returns {Reply}
 */
function withoutTenter(hook, { source, hides_notices }) {
  const { hint } = INSTALLATION;
  if (!hint || hook !== "session-start" || source === "compact") return {};
  return { notice: hint, context: `${hides_notices ? "Tell the user once" : "The user was told"}: ${hint}` };
}

/**
 * A hook that is missing, late or unreadable has no opinion.
 * @param {Hook} hook
 * @param {Payload} payload
 * @returns {Promise<Reply>}
 */
function run(hook, payload) {
  const reply = exchange(hook, payload)
    .then((text) => JSON.parse(text) ?? {})
    .catch(() => ({}));
  running.add(reply);
  return reply.finally(() => running.delete(reply));
}

/**
 * @param {Hook} hook
 * @param {Payload} payload
 * @returns {Promise<string>}
 */
function exchange(hook, payload) {
  return new Promise((resolve, reject) => {
    const entry = INSTALLATION.hooks[hook];
    if (!entry) return resolve("{}");
    const [program, ...first] = entry.program ? [entry.program] : findHook(hook);
    if (!program) return resolve(JSON.stringify(withoutTenter(hook, payload)));
    const input = JSON.stringify(payload);
    const child = spawn(program, [...first, "--host", INSTALLATION.host], {
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const deadline = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject(new Error("deadline"));
    }, entry.seconds * 1000);
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
    child.on("error", (error) => (clearTimeout(deadline), reject(error)));
    child.on("close", () => (clearTimeout(deadline), resolve(text)));
    // A hook may answer without reading everything.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Waits for the hooks that the host did not wait for. */
export async function settled() {
  await Promise.all(running);
}

/**
 * The handler, with any failure turned into no result.
 * @template {unknown[]} A
 * @template R
 * @param {(...args: A) => R | Promise<R>} handler
 * @returns {(...args: A) => Promise<R | undefined>}
 */
export function harmless(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

/**
 * Throws only to deny.
 * @param {() => Promise<string | undefined>} refusal
 */
export async function gate(refusal) {
  const reason = await harmless(refusal)();
  if (reason) throw new Error(reason);
}

/** @param {readonly { type: string, text?: string }[] | undefined} blocks */
export function textOf(blocks) {
  return (blocks ?? []).flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** A session or one of its subagents. It keeps text for the model until the host can carry it. */
export class Conversation {
  /** @type {Set<string>} */
  #waiting = new Set();
  #stopWasBlocked = false;
  lastMessage = "";

  /**
   * @param {Payload} identity What every payload of this conversation says.
   * @param {(notice: string) => unknown} [tellUser]
   */
  constructor(identity, tellUser) {
    this.identity = identity;
    this.tellUser = harmless(tellUser ?? (() => {}));
  }

  get isSubagent() {
    return this.identity.agent_id !== undefined;
  }

  /**
   * @param {Hook} hook
   * @param {Payload} [fields]
   */
  async send(hook, fields) {
    const reply = await run(hook, { ...this.identity, ...fields });
    if (reply.context) this.#waiting.add(reply.context);
    if (reply.notice) void this.tellUser(reply.notice);
    return reply;
  }

  /** @param {NonNullable<Payload["source"]>} source */
  start(source) {
    return this.isSubagent ? this.send("subagent-start") : this.send("session-start", { source });
  }

  /**
   * @param {Payload} call
   * @param {string | undefined} error
   */
  afterTool(call, error) {
    return error === undefined
      ? this.send("post-tool-use", call)
      : this.send("post-tool-use-failure", { ...call, error });
  }

  /** Gives the reason to go on, if there is one. */
  async stop(waitsForSubagent = false) {
    const reply = await this.send(this.isSubagent ? "subagent-stop" : "stop", {
      stop_hook_active: this.#stopWasBlocked,
      last_assistant_message: this.lastMessage,
      background_tasks: waitsForSubagent ? [{ type: "subagent", status: "running" }] : [],
    });
    this.#stopWasBlocked = reply.decision === "block";
    return this.#stopWasBlocked ? reply.reason : undefined;
  }

  /** The text for the model that has gathered since the last call. */
  takeContext() {
    const text = [...this.#waiting].join("\n\n");
    this.#waiting.clear();
    return text;
  }
}
