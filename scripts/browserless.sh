#!/bin/sh
# Starts a real Browserless server on loopback, with the Chrome that is installed. See docs/workflows.md.
# It is kept in BROWSERLESS_HOME, outside the project: its licence is the SSPL, and it needs Node 24.
set -eu

home=${BROWSERLESS_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/oriel/browserless}
server=$home/node_modules/@browserless.io/browserless/build/index.js
chrome=${CHROME:-$(command -v chromium-headless-shell || command -v chromium || command -v google-chrome || true)}
fail() { echo "$1" >&2; exit 3; }
[ -n "$chrome" ] || fail "No Chrome was found. Set CHROME to its path."
mkdir -p "$home" && cd "$home"

PATH=$home/node/bin:$PATH
if ! node --version 2>/dev/null | grep -q '^v24\.'; then
  command -v micromamba >/dev/null || fail "Browserless needs Node 24. Put it on the PATH, or install micromamba."
  micromamba create -y -q -p "$home/node" -c conda-forge nodejs=24
  hash -r
fi
[ -f "$server" ] || npm install --prefix "$home" --ignore-scripts --no-audit @browserless.io/browserless@2.42.0

# Browserless runs whatever lies where Playwright would have put its Chromium.
export PLAYWRIGHT_BROWSERS_PATH="$home/browsers"
expected=$(cd "$(dirname "$server")" && node -p 'require("playwright-core").chromium.executablePath()')
mkdir -p "$(dirname "$expected")"
# shellcheck disable=SC2016
printf '#!/bin/sh\nexec "$ORIEL_GRID_CHROME" "$@"\n' >"$expected"
chmod +x "$expected"

export ORIEL_GRID_CHROME="$chrome" HOST=127.0.0.1 PORT="${PORT:-3000}" TOKEN="${TOKEN:-$(node -p 'crypto.randomUUID()')}"
export CONCURRENT="${CONCURRENT:-4}" QUEUED="${QUEUED:-4}" TIMEOUT="${TIMEOUT:-600000}" DEBUG="${DEBUG:-browserless*:error}"
echo "export ORIEL_PROVIDER=browserless ORIEL_PROVIDER_URL='ws://$HOST:$PORT?token=$TOKEN'"
# Its own entry point insists on Edge, Firefox and WebKit too, so the routes for those are switched off.
exec node --input-type=module --eval '
  import { Browserless, ChromiumCDP } from "@browserless.io/browserless";
  const server = new Browserless();
  server.routeIsDisabled = ({ browser }) => Boolean(browser) && browser !== ChromiumCDP;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.stop().finally(() => process.exit()));
  process.on("unhandledRejection", console.error);
  await server.start();
'
