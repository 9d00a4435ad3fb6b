import { serveApps } from "../../../test/apps/serve.ts";
import { Agent } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { TASKS, type Task } from "../tasks.ts";
import type { Tool } from "../tools.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS) || 3;

export default async function tasks(bench: Bench): Promise<void> {
  await serveApps(bench.server);
  const attempt = async (tool: Tool, task: Task, script: Task["oriel"]): Promise<{ agent: Agent; passed: boolean }> => {
    await tool("open", "about:blank");
    const agent = new Agent(tool);
    await agent.run("open", `${bench.server.origin}/${task.page}`);
    const failure = await script(agent).catch((error: Error) => error);
    if (failure) console.error(`${task.name}: ${failure.message.slice(0, 600)}`);
    return { agent, passed: !failure && (await tool("eval", task.judge)).trim() === "true" };
  };

  const totals = [0, 1].map(() => ({ passed: 0, commands: 0, tokens: 0, milliseconds: 0 }));
  for (const task of TASKS) {
    const runs: Awaited<ReturnType<typeof attempt>>[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      runs[0].push(await attempt(bench.oriel, task, task.oriel));
      runs[1].push(await attempt(bench.agentBrowser, task, task.peer));
    }
    const [ours, theirs] = runs.map((own, index) => {
      const { agent } = own.toSorted((a, b) => a.agent.milliseconds - b.agent.milliseconds)[Math.floor(ROUNDS / 2)];
      const passed = own.every((run) => run.passed);
      totals[index].passed += Number(passed);
      for (const key of ["commands", "tokens", "milliseconds"] as const) totals[index][key] += agent[key];
      return `${passed ? "" : "FAILED, "}${agent.commands} commands, ${agent.tokens} tokens, ${Math.round(agent.milliseconds)} ms`;
    });
    bench.row(task.name, ours, `agent-browser ${theirs}`);
  }
  const [ours, theirs] = totals;
  bench.row("Tasks passed", `${ours.passed} of ${TASKS.length}`, `agent-browser ${theirs.passed}`, undefined, "all");
  bench.count("Tasks: commands", "", ours.commands, ["agent-browser", theirs.commands], "1.5×");
  bench.count("Tasks: tokens", "", ours.tokens, ["agent-browser", theirs.tokens], "2×");
  bench.count("Tasks: time in the tool", "ms", ours.milliseconds, ["agent-browser", theirs.milliseconds], "2×");
}
