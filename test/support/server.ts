export function html(body, init = {}) {
  const page = /^\s*<!doctype/i.test(body) ? body : `<!doctype html><meta charset="utf-8">${body}`;
  return new Response(page, { ...init, headers: { "content-type": "text/html; charset=utf-8", ...init.headers } });
}

/** A loopback web server that logs each request. Under `crossSite` the same server is another site. */
export function serve() {
  const routes = new Map();
  const log = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const body = await request.clone().text();
      log.push({ method: request.method, path: pathname + search, headers: Object.fromEntries(request.headers), body });
      const route = routes.get(pathname);
      if (route === undefined) return new Response("not found", { status: 404 });
      const answer = typeof route === "function" ? await route(request) : route;
      return typeof answer === "string" ? html(answer) : answer;
    },
  });
  const origin = `http://127.0.0.1:${server.port}`;
  const route = (path, answer) => {
    routes.set(path, answer);
    return origin + path;
  };
  return {
    origin,
    port: server.port,
    log,
    /** Answers a path with HTML, or with a function from a Request to HTML or a Response. Returns its address. */
    route,
    /** Serves HTML at a new path, and returns its address. */
    page: (answer) => route(`/page-${routes.size}`, answer),
    crossSite: (url) => url.replace("127.0.0.1", "localhost"),
    hits: (path) => log.filter((entry) => entry.path.split("?")[0] === path),
    stop: () => server.stop(true),
  };
}
