import { describe, expect, test } from "bun:test";
import { eventually, isAlive, useOriel } from "../support/oriel.ts";
import { openSocket } from "../support/socket.ts";

const statusOf = (oriel) => oriel.json("daemon", "status");

describe("the socket", () => {
  const oriel = useOriel();

  test("methods are commands, and errors have JSON-RPC's numbers with our codes", async () => {
    using client = await openSocket(oriel);
    expect(await client.request("eval", { session: "default", js: "6 * 7" })).toEqual({
      jsonrpc: "2.0",
      id: 1,
      result: { result: 42 },
    });
    expect((await client.request("get title", {})).result).toEqual({ title: "" });
    expect((await client.request("get", { what: "url" })).result).toEqual({ url: "about:blank" });
    expect((await client.request("nope", {})).error).toMatchObject({ code: -32601, data: { code: "unknown_command" } });
    expect((await client.request("eval", { jss: "1" })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining("js?"),
    });
    expect((await client.request("click", { target: "@e77" })).error).toMatchObject({
      code: -32000,
      data: { code: "unknown_ref" },
    });
  });

  test("a broken line gets its own error, and the connection goes on", async () => {
    using client = await openSocket(oriel);
    client.socket.write('{"id": 1,\n[1]\n\r\n');
    expect((await client.next()).error).toMatchObject({ code: -32700, data: { code: "bad_json" } });
    expect((await client.next()).error.code).toBe(-32600);
    expect((await client.request("eval", { js: "1" })).result).toEqual({ result: 1 });
  });

  test("requests may overlap, keep their order on a tab, and are answered after the client stops writing", async () => {
    using client = await openSocket(oriel);
    const scripts = [
      "new Promise((done) => setTimeout(() => done(window.order = 'a'), 100))",
      "order += 'b'",
      "order += 'c'",
    ];
    client.socket.end(
      scripts.map((js, id) => JSON.stringify({ jsonrpc: "2.0", id, method: "eval", params: { js } })).join("\n"),
    );
    for (const result of ["a", "ab", "abc"]) expect((await client.next()).result).toEqual({ result });
  });

  test("only a newer client replaces the daemon", async () => {
    const { pid } = await statusOf(oriel);
    using client = await openSocket(oriel);
    const asBuild = (version) => client.request("cli", { argv: ["eval", "1"], build: { version, builtAt: 0 } });
    expect((await asBuild("0.0.1")).result.stdout).toBe("1\n");
    expect((await asBuild("999.0.0")).error.data.code).toBe("daemon_outdated");
    await eventually(() => !isAlive(pid));
    expect(await oriel("eval", "2")).toBe("2");
  });
});
