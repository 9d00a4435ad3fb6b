import { unescape as percentDecoded } from "node:querystring";

export function basicAuthorization({ username, password }: { username: string; password: string }): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toBase64()}`;
}

/** The header for the user and password in an address, if it has any. A stray `%` stands for itself. */
export function loginHeaders({ username, password }: URL): Record<string, string> {
  const login = { username: percentDecoded(username), password: percentDecoded(password) };
  return username || password ? { authorization: basicAuthorization(login) } : {};
}
