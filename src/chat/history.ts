import type { ModelMessage } from "ai";

export const HISTORY_LENGTH = 120_000;
const DROPPED = { type: "text", value: "(an old reply, dropped to save room)" } as const;

function sizeOf(messages: ModelMessage[]): number {
  return messages.reduce((sum, message) => sum + JSON.stringify(message).length, 0);
}

/**
 * The history within its limit. Old replies of commands go first, as the page has moved on, then the oldest turns,
 * then the oldest steps of this turn. The user's last message and the last step stay, and every call keeps its result.
 */
export function bounded(history: ModelMessage[], limit = HISTORY_LENGTH): ModelMessage[] {
  if (sizeOf(history) <= limit) return history;
  // Going well below the limit lets a provider's prompt cache serve the next steps.
  const target = limit / 2;
  const messages = [...history];
  let size = sizeOf(messages);
  const replace = (from: number, to: number, ...instead: ModelMessage[]): void => {
    size += sizeOf(instead) - sizeOf(messages.splice(from, to - from, ...instead));
  };
  const next = (role: string, after: number): number =>
    messages.findIndex((message, index) => index > after && message.role === role);

  for (const [index, message] of messages.slice(0, -1).entries()) {
    if (size <= target || message.role !== "tool") continue;
    const content = message.content.map((part) => (part.type === "tool-result" ? { ...part, output: DROPPED } : part));
    replace(index, index + 1, { role: "tool", content });
  }
  while (size > target && next("user", 0) > 0) replace(0, next("user", 0));
  while (size > target && next("assistant", 1) > 0) replace(1, next("assistant", 1));
  return messages;
}
