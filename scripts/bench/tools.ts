import { chmodSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { BINARY } from "../compile.ts";

export type Environment = Record<string, string | undefined>;

/** A command-line tool with state of its own. Calling it returns its output, and throws if it fails. */
export interface Tool {
  (...args: string[]): Promise<string>;
  /** For a command that may fail. */
  attempt(args: string[], stdin?: string): Promise<{ output: string; exitCode: number }>;
  executable: string;
  env: Environment;
  /** Ends its daemons and browsers, and waits until they have gone. */
  stop(): Promise<void>;
  /** The proportional set size of all its processes. */
  megabytes(): number;
}

function tool(executable: string, folder: string, variables: Environment, stopCommand: string[]): Tool {
  mkdirSync(folder, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: folder, ...variables };
  const known = new Set<string>();
  const attempt: Tool["attempt"] = async (args, stdin) => {
    const child = Bun.spawn([executable, ...args], {
      cwd: folder,
      env,
      stderr: "pipe",
      stdin: stdin === undefined ? "ignore" : new Blob([stdin]),
    });
    const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { output: stdout + stderr, exitCode };
  };
  const run = async (...args: string[]): Promise<string> => {
    const { output, exitCode } = await attempt(args);
    if (exitCode !== 0) throw new Error(`${executable} ${args.join(" ")}: ${output}`);
    return output;
  };
  return Object.assign(run, {
    attempt,
    executable,
    env,
    async stop() {
      for (const pid of processesOf(folder)) known.add(pid);
      if (known.size > 0) await attempt(stopCommand);
      const isRunning = (pid: string): boolean => /^\d+ \(.*\) [^Z]/.test(readProcess(pid, "stat"));
      for (let round = 0; round < 500 && [...known].some(isRunning); round++) await Bun.sleep(10);
      known.clear();
    },
    megabytes: () =>
      processesOf(folder).reduce(
        (sum, pid) => sum + Number(/^Pss: +(\d+)/m.exec(readProcess(pid, "smaps_rollup"))?.[1] ?? 0),
        0,
      ) / 1024,
  });
}

function readProcess(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The processes that were started with this home, and their descendants, as Chrome overwrites its environment. */
export function processesOf(home: string): string[] {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = new Map(all.map((pid) => [pid, /\) \S (\d+)/.exec(readProcess(pid, "stat"))?.[1]]));
  const own = new Set(all.filter((pid) => readProcess(pid, "environ").split("\0").includes(`HOME=${home}`)));
  for (const pid of own) for (const child of all) if (parents.get(child) === pid) own.add(child);
  return [...own];
}

export function orielTool(folder: string, chrome: string): Tool {
  return tool(BINARY, folder, { ORIEL_HOME: `${folder}/state`, ORIEL_EXECUTABLE_PATH: chrome }, ["daemon", "stop"]);
}

/** agent-browser as its native binary, without the Node wrapper. */
export function agentBrowserTool(folder: string, chrome: string): Tool {
  const executable = `${import.meta.dir}/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`;
  chmodSync(executable, 0o755);
  const variables = {
    AGENT_BROWSER_EXECUTABLE_PATH: chrome,
    AGENT_BROWSER_ARGS: process.getuid?.() === 0 ? "--no-sandbox" : undefined,
  };
  return tool(executable, folder, variables, ["close", "--all"]);
}
