/** Where the server of the windows listens, while it does. Whoever opens a window's address answers as the person. */
export const windowServer: { port?: number } = {};

/** The names that the server answers to. */
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

export function isWindowAddress(address: string): boolean {
  const url = windowServer.port === undefined ? null : URL.parse(address);
  return url !== null && LOOPBACK.includes(url.hostname) && Number(url.port || 80) === windowServer.port;
}
