// OpenCode 2's plugin hooks, translated for Tenter. A plugin there cannot show a notice. It could
// ask, but `--auto` would then say yes, so a stop is a denial.

import { Conversation, gate, harmless, settled, textOf } from "./bridge.mjs";

/** @import { OpenCode2, Payload } from "./types.d.ts" */

class Session2 extends Conversation {
  /** @type {Promise<unknown> | undefined} */
  started;
  /** A compaction has begun, and its checkpoint is not handed back yet. */
  isCompacted = false;
  /** What was handed back after the latest compaction. */
  restored = "";
  /** Text that belongs to one user message and is never stored. @type {{ id?: string, text?: string }} */
  turn = {};
  /** The calls that were let through and have not ended. @type {Map<string, Payload>} */
  calls = new Map();
  /** The calls of an `execute` script, which all have its id, by their input. @type {Map<unknown, Payload>} */
  innerCalls = new Map();
  /** The call that each open permission prompt is about. @type {Map<string, Payload | undefined>} */
  prompts = new Map();
}

class Sessions2 {
  /** @type {Map<string, Session2>} */
  known = new Map();

  /** @param {OpenCode2.Context} host */
  constructor(host) {
    this.host = host;
  }

  /**
   * @param {string} sessionID
   * @returns {Promise<Session2>}
   */
  async get(sessionID) {
    const known = this.known.get(sessionID);
    if (known) return known;
    const info = await harmless(() => this.host.session.get({ sessionID }))();
    const parent = info?.parentID ? await this.get(info.parentID) : undefined;
    const cwd = (info?.location ?? this.host.location).directory;
    const identity = parent
      ? { ...parent.identity, cwd, agent_id: sessionID, agent_type: info?.agent ?? "subagent" }
      : { session_id: sessionID, cwd, hides_notices: true };
    const session = this.known.get(sessionID) ?? new Session2(identity);
    this.known.set(sessionID, session);
    return session;
  }

  /**
   * Stores the text that has gathered as a message of its own, which the next request carries.
   * @param {string} sessionID
   */
  async deliverContext(sessionID) {
    const text = this.known.get(sessionID)?.takeContext();
    if (text) await this.host.session.synthetic({ sessionID, text, resume: false });
  }
}

/**
 * Events of the bus, for which OpenCode does not wait.
 * @param {Sessions2} sessions
 * @param {OpenCode2.Event} event
 */
async function onBusEvent(sessions, { type, data }) {
  const session = sessions.known.get(data.sessionID);
  if (!session) return;
  switch (type) {
    case "session.moved":
      session.identity.cwd = data.location.directory;
      return;
    case "session.compaction.failed":
      session.isCompacted = false;
      return;
    case "session.deleted":
      sessions.known.delete(data.sessionID);
      if (!session.isSubagent) await session.send("session-end", { reason: "deleted" });
      return;
    case "session.execution.failed": {
      const error = data.error.status === 429 ? "rate_limit" : data.error.type;
      if (!session.isSubagent) await session.send("stop-failure", { error, last_assistant_message: data.error.message });
      return;
    }
    case "permission.asked":
      session.prompts.set(data.id, session.calls.get(data.source?.id ?? ""));
      await session.send("notification", { notification_type: "permission_prompt" });
      return;
    case "permission.replied": {
      const call = session.prompts.get(data.requestID);
      session.prompts.delete(data.requestID);
      if (!call || data.reply !== "reject") return;
      session.calls.delete(call.tool_use_id ?? "");
      await session.send("permission-denied", { ...call, reason: "The user refused it." });
    }
  }
}

/**
 * @param {Sessions2} sessions
 * @param {OpenCode2.SessionHooks["prompt"]} event
 */
async function onPrompt(sessions, { sessionID, messageID, prompt }) {
  const session = await sessions.get(sessionID);
  // A reply that comes after the next message fills an object that nobody reads any more.
  const turn = (session.turn = /** @type {Session2["turn"]} */ ({ id: messageID }));
  await (session.started ??= messagesOf(sessions, sessionID).then((stored) => session.start(stored.length ? "resume" : "startup")));
  if (prompt.text && !session.isSubagent) {
    turn.text = (await session.send("prompt-submit", { prompt: prompt.text, prompt_id: messageID, typed: true })).turn_context;
  }
  await sessions.deliverContext(sessionID);
}

/**
 * The user's and the model's stored messages since the latest compaction.
 * @param {Sessions2} sessions
 * @param {string} sessionID
 */
async function messagesOf(sessions, sessionID) {
  const stored = await harmless(() => sessions.host.session.context({ sessionID }))();
  return (stored ?? []).filter(({ type }) => ["user", "assistant", "compaction"].includes(type));
}

/**
 * @param {Session2} session
 * @param {OpenCode2.SessionHooks["context"]} request
 */
async function onRequest(session, { system, messages }) {
  if (session.isCompacted && !session.isSubagent) {
    session.isCompacted = false;
    await session.start("compact");
    session.restored = session.takeContext();
  }
  if (session.restored) system.push({ type: "text", text: session.restored });
  const { id, text } = session.turn;
  const index = messages.findLastIndex((message) => message.id === id);
  if (!text || index < 0) return;
  messages[index] = { ...messages[index], content: [...messages[index].content, { type: "text", text }] };
}

/**
 * A message that is added here keeps the session, or the subagent, at work.
 * @param {Sessions2} sessions
 * @param {OpenCode2.SessionHooks["experimental.idle"]} event
 */
async function onIdle(sessions, { sessionID, background }) {
  const session = await sessions.get(sessionID);
  const last = (await messagesOf(sessions, sessionID)).at(-1);
  session.lastMessage = last?.type === "assistant" ? textOf(last.content) : "";
  const text = await session.stop(background.some(({ kind }) => kind === "subagent"));
  if (text) await sessions.host.session.synthetic({ sessionID, text });
}

/**
 * @param {Sessions2} sessions
 * @param {OpenCode2.ToolHooks["execute.after"]} event
 */
async function afterCall(sessions, event) {
  const session = await sessions.get(event.sessionID);
  const outer = session.calls.get(event.id);
  const isInner = outer?.tool_name === "execute" && event.tool !== "execute";
  const call = isInner ? session.innerCalls.get(event.input) : outer;
  if (!call) return;
  if (isInner) session.innerCalls.delete(event.input);
  else session.calls.delete(event.id);
  if (event.status === "error") {
    await session.afterTool(call, event.error.message);
  } else {
    const { metadata, content } = event.result;
    const output = typeof content === "string" ? content : textOf(content);
    await session.afterTool(call, metadata?.exit ? `Exit code ${metadata.exit}\n${output}` : undefined);
  }
  await sessions.deliverContext(event.sessionID);
}

/**
 * @param {Session2} session
 * @param {OpenCode2.Evaluation} evaluation
 */
async function beforePermissionPrompt(session, evaluation) {
  const call = evaluation.effect === "ask" && session.calls.get(evaluation.source?.id ?? "");
  if (!call) return;
  const { decision, reason } = await session.send("permission-request", call);
  if (decision === "deny") Object.assign(evaluation, { effect: "deny", message: reason });
}

/**
 * Gives what OpenCode calls when it unloads the plugin.
 * @param {OpenCode2.Context} host
 */
export async function connectToOpenCode2(host) {
  const sessions = new Sessions2(host);
  // The guard comes first, and a hook that a release lacks costs only itself.
  const registrations = [
    () =>
      host.tool.hook("execute.before", ({ tool, input, id, sessionID }) =>
        gate(async () => {
          const session = await sessions.get(sessionID);
          const isInner = session.calls.get(id)?.tool_name === "execute";
          const call = { tool_name: tool, tool_input: input, tool_use_id: isInner ? crypto.randomUUID() : id };
          const { decision, reason } = await session.send("pre-tool-use", call);
          if (decision === "deny") return reason;
          if (isInner) session.innerCalls.set(input, call);
          else session.calls.set(id, call);
          return undefined;
        }),
      ),
    () => host.tool.hook("execute.after", harmless((event) => afterCall(sessions, event))),
    () => host.permission.hook("evaluate", harmless(async (event) => beforePermissionPrompt(await sessions.get(event.sessionID), event))),
    () => host.session.hook("prompt", harmless((event) => onPrompt(sessions, event))),
    () => host.session.hook("context", harmless(async (event) => onRequest(await sessions.get(event.sessionID), event))),
    () => host.session.hook("experimental.idle", harmless((event) => onIdle(sessions, event))),
    () =>
      host.session.hook(
        "compaction",
        harmless(async ({ sessionID }) => {
          const session = Object.assign(await sessions.get(sessionID), { isCompacted: true, restored: "", turn: {} });
          await session.send("pre-compact", { trigger: "auto" });
        }),
      ),
  ];
  for (const register of registrations) await harmless(register)();
  void harmless(async () => {
    for await (const event of host.event.subscribe()) void harmless(onBusEvent)(sessions, event);
  })();
  return harmless(async () => {
    await settled();
    const ending = [...sessions.known.values()].filter((session) => !session.isSubagent);
    await Promise.all(ending.map((session) => session.send("session-end", { reason: "exit" })));
  });
}
