import { connect } from "node:net";
import { createInterface } from "node:readline";

/** A bare client of the daemon's socket, as a program in any language would write it. */
export async function openSocket(oriel) {
  await oriel("get", "url");
  const socket = connect((await oriel.json("daemon", "status")).socket);
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  let lastId = 0;
  return {
    socket,
    next,
    request(method, params) {
      socket.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params })}\n`);
      return next();
    },
    [Symbol.dispose]: () => socket.destroy(),
  };
}
