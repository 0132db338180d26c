// @ts-check
// Plays OpenCode to the installed plugin, with turns in orders that the real one makes only by
// chance. Prints, for each case, the last line of what each message was given.

import { readFileSync } from "node:fs";

const source = readFileSync(process.argv[2] ?? "").toString("base64");
const plugin = (await import(`data:text/javascript;base64,${source}`)).default;
const hooks = await plugin.server({ directory: process.cwd(), client: {} });

/** @type {(id: string, text: string) => Promise<void>} */
const send = (id, text) =>
  hooks["chat.message"]({ sessionID: "s" }, { message: { id, sessionID: "s" }, parts: [{ id: `prt_${id}`, type: "text", text }] });

/** @type {(sessionID: string, ...ids: string[]) => Promise<(string | undefined)[][]>} */
async function request(sessionID, ...ids) {
  /** @type {{ info: object, parts: { text: string }[] }[]} */
  const messages = ids.map((id) => ({ info: { id, sessionID, role: "user" }, parts: [] }));
  await hooks["experimental.chat.messages.transform"]({}, { messages });
  return messages.map(({ parts }) => parts.map(({ text }) => text.split("\n").at(-1)));
}

await Promise.all([send("m1", "early"), send("m2", "late")]);
const seen = {
  overtaken: await request("s", "m1", "m2"),
  "older message is last": await request("s", "m1"),
  "other session": await request("t", "m2"),
};
await send("m2", "again");
console.log(JSON.stringify({ ...seen, "key reused": await request("s", "m1", "m2") }));
