// Pi's extension events, translated for Tenter.

import { fileURLToPath } from "node:url";

import { Conversation, harmless, textOf, yields } from "./bridge.mjs";

/** @import { Pi } from "./types.d.ts" */

const FILE_TOOLS = ["read", "write", "edit", "grep", "find", "ls"];

/** @param {Pi.Api} pi */
export default function tenter(pi) {
  if (yields("PI_CODING_AGENT_DIR", ".pi/agent", "extensions/tenter.js")) return;
  /** @type {Conversation | undefined} */
  let current;
  let lastError = "";
  /** Text for the coming turn, which is never stored. @type {string | undefined} */
  let forThisTurn;

  /**
   * @template {keyof Pi.Events} Name
   * @param {Name} name
   * @param {(event: Pi.Events[Name], session: Conversation, context: Pi.Context) => unknown} handler
   */
  function on(name, handler) {
    pi.on(name, harmless((event, context) => handler(event, sessionOf(context), context)));
  }

  /** @param {Pi.Context} context */
  function sessionOf(context) {
    const id = context.sessionManager.getSessionId();
    if (current?.identity.session_id !== id) {
      const identity = { session_id: id, cwd: context.cwd, can_ask: context.hasUI };
      current = new Conversation(identity, (notice) => context.ui.notify(notice, "warning"));
    }
    return current;
  }

  /** @param {Conversation} session */
  function contextMessage(session) {
    const content = session.takeContext();
    return content ? { customType: "tenter", content, display: false } : undefined;
  }

  on("session_start", async ({ reason }, session, context) => {
    if (reason === "reload") return;
    const hasHistory = context.sessionManager.getBranch().some((entry) => entry.type === "message");
    await session.start(hasHistory ? "resume" : reason === "new" ? "clear" : "startup");
  });

  on("session_shutdown", async ({ reason }, session) => {
    if (reason !== "reload") await session.send("session-end", { reason });
  });

  on("input", async ({ text, source }, session) => {
    forThisTurn = (await session.send("prompt-submit", { prompt: text, typed: source !== "extension" })).turn_context;
  });

  on("before_agent_start", (event, session) => {
    const systemPrompt = forThisTurn && `${event.systemPrompt}\n\n${forThisTurn}`;
    forThisTurn = undefined;
    return { message: contextMessage(session), systemPrompt };
  });

  on("tool_call", async (event, session, context) => {
    const { decision, reason = "" } = await session.send("pre-tool-use", callOf(event));
    const confirm = harmless(() => context.ui.confirm("Tenter", reason));
    const stops = decision === "deny" || (decision === "ask" && !(await confirm()));
    return stops ? { block: true, reason } : undefined;
  });

  on("tool_result", async (event, session) => {
    await session.afterTool(callOf(event), event.isError ? textOf(event.content) : undefined);
    // A script's call is answered to the script, so the text waits for the script's own result.
    const text = !event.parentToolCallId && session.takeContext();
    // Pi drops the structured result unless it comes back with the new content.
    return text ? { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent } : undefined;
  });

  on("agent_end", ({ messages }, session) => {
    const last = messages.findLast((message) => message.role === "assistant");
    session.lastMessage = textOf(last?.content);
    lastError = last?.errorMessage ?? "";
  });

  on("agent_before_settle", async ({ outcome, entries }, session) => {
    if (outcome === "error") await session.send("stop-failure", { error: lastError });
    const content = outcome === "completed" && (await session.stop());
    if (!content) return undefined;
    const entry = { type: "custom_message", customType: "tenter", content, display: true };
    return { entries: [...entries, entry], continue: true };
  });

  on("agent_settled", async (_, session) => {
    await session.send("notification", { notification_type: "idle_prompt" });
  });

  on("session_before_compact", async ({ reason }, session) => {
    await session.send("pre-compact", { trigger: reason === "manual" ? "manual" : "auto" });
  });

  on("session_compact", async (_, session, context) => {
    await session.start("compact");
    // Between turns the text waits for the next prompt: a message now would start one.
    const message = context.isIdle() ? undefined : contextMessage(session);
    if (message) pi.sendMessage(message, { deliverAs: "steer" });
  });
}

/** @param {Pi.Events["tool_call"]} event */
function callOf(event) {
  const { toolName, input, toolCallId } = event;
  const path = FILE_TOOLS.includes(toolName) && typeof input.path === "string" ? { path: asOpened(input.path) } : {};
  return { tool_name: toolName, tool_input: { ...input, ...path }, tool_use_id: toolCallId };
}

/** The file tools drop an `@` in front of a path, and take a file URL. */
function asOpened(/** @type {string} */ path) {
  const bare = path.replace(/^@/, "");
  return bare.startsWith("file://") ? fileURLToPath(bare) : bare;
}
