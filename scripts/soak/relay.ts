// Stands in for the browser's executable, and passes its pipe through. When the number in the countdown file
// reaches 0, that one call is answered with an error instead.

import { spawn } from "node:child_process";
import { createReadStream, existsSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";

const { RELAY_CHROME = "", RELAY_COUNTDOWN = "" } = process.env;
const chrome = spawn(RELAY_CHROME, process.argv.slice(2), { stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"] });
chrome.on("exit", () => process.exit(0));

function onMessages(stream: Readable, handle: (message: string) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const messages = (partial + chunk).split("\0");
    partial = messages.pop() ?? "";
    messages.forEach(handle);
  });
}

function answer(message: string): void {
  const bytes = Buffer.from(`${message}\0`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(4, bytes, sent);
}

function isDue(): boolean {
  const left = existsSync(RELAY_COUNTDOWN) ? Number(readFileSync(RELAY_COUNTDOWN, "utf8")) : 0;
  if (left > 0) writeFileSync(RELAY_COUNTDOWN, String(left - 1));
  return left === 1;
}

const fromDaemon = createReadStream("", { fd: 3 }).on("end", () => chrome.kill());
onMessages(chrome.stdio[4] as Readable, answer);
onMessages(fromDaemon, (message) => {
  const { id, sessionId } = JSON.parse(message);
  if (isDue()) answer(JSON.stringify({ id, sessionId, error: { code: -32603, message: "Injected fault" } }));
  else (chrome.stdio[3] as Writable).write(`${message}\0`);
});
