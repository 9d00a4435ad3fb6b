interface RegisteredTool {
  name: string;
  inputSchema?: unknown;
  window: Window;
}

/** The name and input schema of each WebMCP tool of this document. */
export async function schemas(): Promise<[name: string, schema: unknown][]> {
  const { modelContext } = document as { modelContext?: { getTools?(): Promise<RegisteredTool[]> } };
  const tools = (await modelContext?.getTools?.().catch(() => [])) ?? [];
  return tools.filter((tool) => tool.window === window).map(({ name, inputSchema }) => [name, inputSchema]);
}
