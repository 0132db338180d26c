// OpenCode's plugin hooks, translated for Tenter.

import { Conversation, PLUGIN_ID, gate, harmless, settled, textOf, yields } from "./bridge.mjs";
import { connectToOpenCode2 } from "./opencode2.mjs";

/** @import { OpenCode, OpenCode2, Payload } from "./types.d.ts" */

class Session extends Conversation {
  /** @type {Promise<unknown> | undefined} */
  started;
  /** What was handed back after the latest compaction. */
  restored = Promise.resolve("");
  /** The latest user message, with text that belongs to it alone and is never stored. @type {{ part?: OpenCode.Part }} */
  turn = {};
  /** What the latest message chose. One that names none moves the session to the defaults. @type {OpenCode.Choices} */
  choices = {};
  /** OpenCode reports a session as idle more than once, and after an error too. */
  working = false;
  /** The calls that were let through and have not ended. @type {Map<string, Payload>} */
  calls = new Map();
  /** The call that each open permission prompt is about. @type {Map<string, Payload | undefined>} */
  prompts = new Map();
}

class Sessions {
  /** @type {Map<string, Session>} */
  known = new Map();
  /** The sessions that began in this process. @type {Map<string, OpenCode.Info>} */
  created = new Map();

  /** @param {OpenCode.Plugin} plugin */
  constructor(plugin) {
    this.plugin = plugin;
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async get(id) {
    const { client, directory } = this.plugin;
    const known = this.known.get(id);
    if (known) return known;
    const info = this.created.get(id) ?? (await harmless(() => client.session.get({ path: { id } }))())?.data;
    const parent = info?.parentID ? await this.get(info.parentID) : undefined;
    const identity = parent
      ? { ...parent.identity, agent_id: id, agent_type: info?.agent ?? "subagent" }
      : { session_id: id, cwd: info?.directory ?? directory };
    const toast = (/** @type {string} */ message) => client.tui.showToast({ body: { message, variant: "warning" } });
    const session = this.known.get(id) ?? new Session(identity, toast);
    this.known.set(id, session);
    return session;
  }
}

/**
 * Events of the bus, for which OpenCode does not wait.
 * @param {OpenCode.Event} event
 * @param {Sessions} sessions
 */
async function onEvent(event, sessions) {
  const id = event.properties.sessionID;
  if (event.type === "session.created") sessions.created.set(event.properties.info.id, event.properties.info);
  const session = sessions.known.get(id);
  if (!session) return;
  switch (event.type) {
    case "message.part.updated": {
      const { part } = event.properties;
      if (part.type === "text" && part.time?.end) session.lastMessage = part.text ?? "";
      const failed = part.state?.status === "error" && session.calls.get(part.callID ?? "");
      if (failed && session.calls.delete(part.callID ?? "")) await session.afterTool(failed, part.state?.error ?? "");
      return;
    }
    case "session.deleted":
      sessions.known.delete(id);
      sessions.created.delete(id);
      if (!session.isSubagent) await session.send("session-end", { reason: "deleted" });
      return;
    case "session.compacted":
      if (!session.isSubagent) session.restored = session.start("compact").then(() => session.takeContext());
      return;
    case "session.error": {
      const { name, data } = event.properties.error;
      // It compacts and goes on after an overflow.
      if (name === "ContextOverflowError") return;
      session.working = false;
      if (name === "MessageAbortedError" || session.isSubagent) return;
      await session.send("stop-failure", { error: data?.statusCode === 429 ? "rate_limit" : name, last_assistant_message: data?.message });
      return;
    }
    case "session.idle": {
      if (!session.working) return;
      session.working = false;
      const text = await session.stop();
      // A subagent's result is already on its way to its parent.
      if (!text || session.isSubagent) return;
      await sessions.plugin.client.session.promptAsync({ path: { id }, body: { ...session.choices, parts: [{ type: "text", text, synthetic: true }] } });
      return;
    }
    case "permission.asked": {
      const call = session.calls.get(event.properties.tool?.callID ?? "");
      session.prompts.set(event.properties.id, call);
      // The prompt is open by now, so the reply decides nothing.
      if (call) void session.send("permission-request", call);
      await session.send("notification", { notification_type: "permission_prompt" });
      return;
    }
    case "permission.replied": {
      const call = session.prompts.get(event.properties.requestID);
      session.prompts.delete(event.properties.requestID);
      if (!call || event.properties.reply !== "reject") return;
      session.calls.delete(call.tool_use_id ?? "");
      await session.send("permission-denied", { ...call, reason: "The user refused it." });
    }
  }
}

/**
 * @param {Sessions} sessions
 * @param {OpenCode.Message} output
 */
async function onMessage(sessions, { message, parts }) {
  const session = await sessions.get(message.sessionID);
  session.working = true;
  const { variant, ...model } = message.model ?? {};
  session.choices = { agent: message.agent, model: message.model && model, variant };
  // A reply that comes after the next message fills an object that nobody reads any more.
  const turn = (session.turn = /** @type {Session["turn"]} */ ({}));
  await (session.started ??= session.start(sessions.created.has(message.sessionID) ? "startup" : "resume"));
  const prompt = textOf(parts.filter((part) => !part.synthetic));
  const asks = prompt && !session.isSubagent;
  const reply = asks ? await session.send("prompt-submit", { prompt, prompt_id: message.id, typed: true }) : {};
  // Parts are ordered by id.
  const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}tenter`;
  const part = { sessionID: message.sessionID, messageID: message.id, type: "text", synthetic: true };
  const text = session.takeContext();
  if (text) parts.push({ ...part, id, text });
  if (reply.turn_context) turn.part = { ...part, id: `${id}turn`, text: reply.turn_context };
}

function yieldsToUsersCopy() {
  return yields("XDG_CONFIG_HOME", ".config", "opencode/plugins/tenter.js");
}

/**
 * OpenCode 1.
 * @param {OpenCode.Plugin} plugin
 * @returns {Promise<Partial<OpenCode.Hooks>>}
 */
async function server(plugin) {
  if (yieldsToUsersCopy()) return {};
  const sessions = new Sessions(plugin);
  return {
    event: harmless(({ event }) => onEvent(event, sessions)),
    "chat.message": harmless((_, output) => onMessage(sessions, output)),
    "tool.execute.before": ({ tool, sessionID, callID }, output) =>
      gate(async () => {
        const session = await sessions.get(sessionID);
        const call = { tool_name: tool, tool_input: output.args, tool_use_id: callID };
        const { decision, reason } = await session.send("pre-tool-use", call);
        if (decision === "deny") return reason;
        session.calls.set(callID, call);
        return undefined;
      }),
    "tool.execute.after": harmless(async ({ tool, sessionID, callID, args }, output) => {
      const session = await sessions.get(sessionID);
      session.calls.delete(callID);
      const exit = output.metadata?.exit;
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      await session.afterTool(call, exit ? `Exit code ${exit}\n${output.output}` : undefined);
      // An MCP tool's result has no such text.
      const text = typeof output.output === "string" && session.takeContext();
      if (text) output.output += `\n\n${text}`;
    }),
    "experimental.session.compacting": harmless(async ({ sessionID }) => {
      const session = await sessions.get(sessionID);
      session.restored = Promise.resolve("");
      session.turn = {};
      await session.send("pre-compact", { trigger: "auto" });
    }),
    "experimental.chat.system.transform": harmless(async ({ sessionID }, output) => {
      const text = await sessions.known.get(sessionID ?? "")?.restored;
      if (text) output.system.push(text);
    }),
    "experimental.chat.messages.transform": harmless((_, { messages }) => {
      const latest = messages.findLast(({ info }) => info.role === "user");
      const part = sessions.known.get(latest?.info.sessionID ?? "")?.turn.part;
      if (!latest || !part || part.messageID !== latest.info.id) return;
      latest.parts = [...latest.parts.filter(({ id }) => id !== part.id), part];
    }),
    dispose: harmless(async () => {
      await settled();
      const ending = [...sessions.known.values()].filter((session) => !session.isSubagent);
      await Promise.all(ending.map((session) => session.send("session-end", { reason: "exit" })));
    }),
  };
}

/**
 * OpenCode 2.
 * @param {OpenCode2.Context} host
 */
async function setup(host) {
  return yieldsToUsersCopy() ? undefined : connectToOpenCode2(host);
}

export default { id: PLUGIN_ID, server, setup };
