// DSH's plugin events, translated for Tenter.

import { randomUUID } from "node:crypto";

import { Conversation, harmless, settled, textOf, yields } from "./bridge.mjs";

/** @import { Dsh, Payload } from "./types.d.ts" */

export const name = "tenter";

class Session extends Conversation {
  /** The hook that the next step waits for. @type {Promise<unknown>} */
  ready = Promise.resolve();
  /** DSH reports a call that we denied as a failed one. @type {Set<string>} */
  denied = new Set();
}

/** @param {Dsh.Context} context */
export function apply(context) {
  if (yields("DSH_HOME", ".dsh", "tenter-hooks.mjs")) return;
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** The ids of the subagents that are running. @type {Set<string>} */
  const delegated = new Set();

  /** One process serves many projects, so everything comes from the session's own header. */
  function sessionOf(/** @type {Dsh.Session} */ subject) {
    const { header } = subject;
    const parent = header.origin === "subagent" ? header.parentSession : undefined;
    /** @type {Payload} */
    const identity = { session_id: header.id, start_dir: header.cwd, can_ask: !process.argv.includes("headless") };
    if (parent) {
      const root = sessions.get(parent)?.identity.session_id ?? parent;
      Object.assign(identity, { session_id: root, agent_id: header.id, agent_type: "subagent" });
    }
    const session = sessions.get(header.id) ?? new Session(identity);
    sessions.set(header.id, session);
    session.identity.cwd = currentFolder(subject) ?? header.cwd;
    return session;
  }

  /** The agent can change it, for commands and file tools alike. */
  function currentFolder(/** @type {Dsh.Session} */ subject) {
    try {
      return context.get("workingDirectory")?.get(subject);
    } catch {
      return undefined;
    }
  }

  context.on("agent/created", harmless(({ agent, source }) => {
    const session = sessionOf(agent.session);
    session.ready = session.start(source ?? "startup");
  }));

  context.on("agent/disposed", harmless(async ({ agent }) => {
    const session = sessions.get(agent.session.header.id);
    sessions.delete(agent.session.header.id);
    if (session && !session.isSubagent) await session.send("session-end", { reason: "exit" });
  }));

  context.on("agent/pre-step", async (event, next) => {
    await harmless(async () => {
      const session = sessionOf(event.agent.session);
      await session.ready;
      for (const { id, source, content } of session.isSubagent ? [] : event.messages) {
        if (source.kind === "user") await session.send("prompt-submit", { prompt: textOf(content), prompt_id: id, typed: true });
      }
    })();
    const step = await next();
    const added = await harmless(async () => {
      const session = sessionOf(event.agent.session);
      // The step may have compacted on its way.
      await session.ready;
      const text = step.kind === "enter" && session.takeContext();
      return text ? { ...step, messages: [...(step.messages ?? []), message(text)] } : undefined;
    })();
    return added ?? step;
  });

  context.on("tools/pre-execute", async (call, next) => {
    const stop = await harmless(async () => {
      const session = sessionOf(call.agent.session);
      const { decision, reason } = await session.send("pre-tool-use", callOf(call));
      if (decision === "deny") session.denied.add(call.callId);
      return decision === "deny" || decision === "ask" ? { kind: decision, reason } : undefined;
    })();
    if (stop?.kind === "deny") return stop;
    // A question of ours must not take the place of another plugin's refusal.
    const theirs = await next();
    return stop && theirs.kind !== "deny" ? stop : theirs;
  });

  // Whatever the hook has to say goes out with the next step.
  context.on("tools/post-execute", async (call, result, next) => {
    await harmless(async () => {
      const session = sessionOf(call.agent.session);
      if (session.denied.delete(call.callId)) return;
      const exit = result.value?.exitCode;
      const error = exit ? `Exit code ${exit}\n${textOf(result.content)}` : undefined;
      await session.afterTool(callOf(call), result.isError ? textOf(result.content) : error);
    })();
    return next();
  });

  context.on("subagent/start", harmless(({ id }) => void delegated.add(id)));
  context.on("subagent/end", harmless(({ id }) => void delegated.delete(id)));

  context.on("agent/turn-stopping", harmless(async ({ agent }) => {
    const waits = [...delegated].some((id) => sessions.get(id)?.identity.session_id === agent.session.header.id);
    const reason = await sessionOf(agent.session).stop(waits);
    if (reason) agent.steer(message(reason));
  }));

  context.on("agent/error", harmless(async ({ agent, error }) => {
    const session = sessionOf(agent.session);
    if (!session.isSubagent) await session.send("stop-failure", { error: error.code ?? error.name, last_assistant_message: error.message });
  }));

  context.on("session/event", harmless((subject, { type, data }) => {
    const session = sessions.get(subject.header.id);
    if (!session) return;
    if (type === "assistant/message") session.lastMessage = textOf(data.message?.content);
    // An attempt may fail, and the checkpoint comes from Tenter's own records, so it waits for the end.
    if (type !== "compaction/end" || data.error || session.isSubagent) return;
    session.ready = session.ready
      .then(() => session.send("pre-compact", { trigger: "auto" }))
      .then(() => session.start("compact"));
  }));

  context.effect(() => harmless(async () => {
    await settled();
    const ending = [...sessions.values()].filter((session) => !session.isSubagent);
    sessions.clear();
    await Promise.all(ending.map((session) => session.send("session-end", { reason: "exit" })));
  }));
}

/** @param {Dsh.Call} call */
function callOf(call) {
  return { tool_name: call.name, tool_input: call.arguments, tool_use_id: call.callId };
}

/**
 * @param {string} text
 * @returns {Dsh.Message}
 */
function message(text) {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: name } };
}
