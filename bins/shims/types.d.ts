// What the shims exchange with the executables, and the parts of each host's API that they use.

export type Hook =
  | "session-start" | "session-end" | "prompt-submit" | "pre-tool-use" | "post-tool-use"
  | "post-tool-use-failure" | "stop" | "stop-failure" | "pre-compact" | "subagent-start"
  | "subagent-stop" | "notification" | "permission-request" | "permission-denied";

/** Filled in by `tenter install`. */
export interface Installation {
  host: string;
  inProject: boolean;
  /** In a committed shim, which names no program: what to say where Tenter is not installed. */
  hint: string | null;
  hooks: Partial<Record<Hook, { program: string | null; seconds: number }>>;
}

/** Claude Code's fields with the host's own tools, and four more: `start_dir`, `can_ask`, `hides_notices` and `typed`. */
export interface Payload {
  session_id?: string;
  cwd?: string;
  /** Where the session began, in a host whose agent can move `cwd`. */
  start_dir?: string;
  agent_id?: string;
  agent_type?: string;
  can_ask?: boolean;
  hides_notices?: boolean;
  source?: "startup" | "resume" | "clear" | "compact";
  reason?: string;
  prompt?: string;
  prompt_id?: string;
  typed?: boolean;
  tool_name?: string;
  tool_input?: unknown;
  tool_use_id?: string;
  error?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type: "subagent"; status: "running" }[];
  trigger?: "manual" | "auto";
  notification_type?: string;
}

export interface Reply {
  decision?: "deny" | "ask" | "block";
  reason?: string;
  context?: string;
  /** For the turn of this prompt and no other. */
  turn_context?: string;
  notice?: string;
}

interface Block {
  type: string;
  text?: string;
}

export namespace Pi {
  interface Call { toolName: string; toolCallId: string; parentToolCallId?: string; input: Record<string, unknown> }
  interface Events {
    session_start: { reason: "startup" | "reload" | "new" | "resume" | "fork" };
    session_shutdown: { reason: string };
    input: { text: string; source: "interactive" | "rpc" | "extension" };
    before_agent_start: { systemPrompt: string };
    tool_call: Call;
    tool_result: Call & { content: Block[]; structuredContent?: unknown; isError: boolean };
    agent_end: { messages: { role: string; content?: Block[]; errorMessage?: string }[] };
    agent_before_settle: { outcome: "completed" | "error" | "aborted"; entries: unknown[] };
    agent_settled: {};
    session_before_compact: { reason: string };
    session_compact: {};
  }
  interface Context {
    cwd: string;
    hasUI: boolean;
    isIdle(): boolean;
    sessionManager: { getSessionId(): string; getBranch(): { type: string }[] };
    ui: { confirm(title: string, text: string): Promise<boolean>; notify(text: string, level: "warning"): void };
  }
  interface Api {
    on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
    sendMessage(message: { customType: string; content: string; display: boolean }, options: { deliverAs: "steer" }): void;
  }
}

export namespace OpenCode {
  interface Info { id: string; directory: string; parentID?: string; agent?: string }
  interface Part extends Block {
    id?: string;
    sessionID?: string;
    messageID?: string;
    synthetic?: boolean;
    callID?: string;
    time?: { end?: number };
    state?: { status: string; error?: string };
  }
  interface Model { providerID?: string; modelID?: string }
  interface Choices { agent?: string; model?: Model; variant?: string }
  interface Message { message: { id: string; sessionID: string; agent?: string; model?: Model & { variant?: string } }; parts: Part[] }
  interface Plugin {
    directory: string;
    client: {
      session: {
        get(request: { path: { id: string } }): Promise<{ data?: Info }>;
        promptAsync(request: { path: { id: string }; body: Choices & { parts: Part[] } }): Promise<unknown>;
      };
      tui: { showToast(request: { body: { message: string; variant: "warning" } }): Promise<unknown> };
    };
  }
  type On<Type, Properties = {}> = { type: Type; properties: Properties & { sessionID: string } };
  type Event =
    | On<"session.created", { info: Info }>
    | On<"session.compacted">
    | On<"session.idle">
    | On<"session.deleted">
    | On<"session.error", { error: { name: string; data?: { message?: string; statusCode?: number } } }>
    | On<"message.part.updated", { part: Part }>
    | On<"permission.asked", { id: string; tool?: { callID: string } }>
    | On<"permission.replied", { requestID: string; reply: string }>;
  interface Call { tool: string; sessionID: string; callID: string }
  interface Hooks {
    event(input: { event: Event }): Promise<void>;
    "chat.message"(input: unknown, output: Message): Promise<void>;
    "tool.execute.before"(input: Call, output: { args: unknown }): Promise<void>;
    "tool.execute.after"(input: Call & { args: unknown }, output: { output?: string; metadata?: { exit?: number } }): Promise<void>;
    "experimental.session.compacting"(input: { sessionID: string }): Promise<void>;
    "experimental.chat.system.transform"(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
    "experimental.chat.messages.transform"(input: unknown, output: { messages: { info: { id: string; sessionID: string; role: string }; parts: Part[] }[] }): Promise<void>;
    dispose(): Promise<void>;
  }
}

export namespace OpenCode2 {
  interface Location { directory: string }
  interface InSession { sessionID: string }
  interface Call extends InSession { tool: string; id: string; input: unknown }
  interface ToolHooks {
    "execute.before": Call;
    "execute.after": Call & (
      | { status: "completed"; result: { content?: string | Block[]; metadata?: { exit?: number } } }
      | { status: "error"; error: { message: string } }
    );
  }
  interface SessionHooks {
    prompt: InSession & { messageID: string; prompt: { text: string } };
    context: InSession & { system: Block[]; messages: { id?: string; content: Block[] }[] };
    compaction: InSession;
    "experimental.idle": InSession & { background: { kind: string }[] };
  }
  interface Evaluation extends InSession { effect: "allow" | "ask" | "deny"; message?: string; source?: { id: string } }
  type On<Type, Data = {}> = { type: Type; data: Data & InSession };
  type Event =
    | On<"session.moved", { location: Location }>
    | On<"session.deleted">
    | On<"session.compaction.failed">
    | On<"session.execution.failed", { error: { type: string; message: string; status?: number } }>
    | On<"permission.asked", { id: string; source?: { id: string } }>
    | On<"permission.replied", { requestID: string; reply: string }>;
  type Hooks<All> = <Name extends keyof All>(name: Name, handler: (event: All[Name]) => Promise<unknown>) => Promise<unknown>;
  interface Context {
    location: Location;
    tool: { hook: Hooks<ToolHooks> };
    permission: { hook: Hooks<{ evaluate: Evaluation }> };
    event: { subscribe(): AsyncIterable<Event> };
    session: {
      hook: Hooks<SessionHooks>;
      get(request: InSession): Promise<{ parentID?: string; agent?: string; location?: Location }>;
      context(request: InSession): Promise<{ type: string; content?: Block[] }[]>;
      synthetic(request: InSession & { text: string; resume?: boolean }): Promise<unknown>;
    };
  }
}

export namespace Dsh {
  interface Session { header: { id: string; cwd: string; origin?: string; parentSession?: string } }
  interface Message { id: string; role: "user"; content: Block[]; source: { kind: string } }
  interface Agent { session: Session; steer(message: Message): void }
  interface Call { callId: string; name: string; arguments: unknown; agent: Agent }
  interface Result { isError: boolean; content: Block[]; value?: { exitCode?: number } }
  interface Step { kind: string; messages?: Message[] }
  interface Verdict { kind: string; reason?: string }
  interface Events {
    "agent/created"(event: { agent: Agent; source?: Payload["source"] }): unknown;
    "agent/disposed"(event: { agent: Agent }): unknown;
    "agent/pre-step"(event: { agent: Agent; messages: Message[] }, next: () => Promise<Step>): Promise<Step>;
    "agent/turn-stopping"(event: { agent: Agent }): unknown;
    "agent/error"(event: { agent: Agent; error: { name: string; message: string; code?: string } }): unknown;
    "subagent/start"(event: { id: string }): unknown;
    "subagent/end"(event: { id: string }): unknown;
    "tools/pre-execute"(call: Call, next: () => Promise<Verdict>): Promise<Verdict>;
    "tools/post-execute"(call: Call, result: Result, next: () => Promise<unknown>): Promise<unknown>;
    "session/event"(session: Session, event: { type: string; data: { error?: unknown; message?: { content: Block[] } } }): unknown;
  }
  interface Context {
    on<Name extends keyof Events>(name: Name, listener: Events[Name]): void;
    get(service: "workingDirectory"): { get(session: Session): string } | undefined;
    effect(start: () => () => unknown): void;
  }
}
