import { license } from "../../package.json";
import type { Manifest } from "../../src/setup/release-format.ts";
import { NOTICES } from "./notices.ts";

const SYSTEMS = { darwin: "on_macos", linux: "on_linux" };
const PROCESSORS = { arm64: "on_arm", x64: "on_intel" };

function rubyString(text: string): string {
  return `"${text.replace(/["\\#]/g, "\\$&")}"`;
}

function block(name: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${name} do`, ...lines.map((line) => `  ${line}`), "end"] : [];
}

/** The Homebrew formula. */
export function formula({ version, platforms }: Manifest, releaseUrl: string): string {
  // GitHub's "latest" address moves on with the next release.
  const base = releaseUrl.replace(/\/releases\/latest\/download$/, `/releases/download/v${version}`);
  const downloads = Object.entries(SYSTEMS).flatMap(([os, onSystem]) => {
    const builds = Object.entries(PROCESSORS).flatMap(([cpu, onProcessor]) => {
      const asset = platforms[`${os}-${cpu}`];
      return block(
        onProcessor,
        asset ? [`url ${rubyString(`${base}/${asset.file}`)}`, `sha256 "${asset.sha256}"`] : [],
      );
    });
    return block(onSystem, builds);
  });
  return `class Oriel < Formula
  desc "Browser that coding agents drive, check their work with, and hand to a person"
  homepage ${rubyString(base.replace(/\/releases\/download\/.*/, ""))}
  version "${version}"
  license "${license}"

${downloads.map((line) => `  ${line}`).join("\n")}

  def install
    bin.install "oriel"
    prefix.install "${NOTICES}"
    generate_completions_from_executable(bin/"oriel", "completions")
  end

  def caveats
    "Run \`oriel install\` to fetch Chrome, if you have none."
  end

  test do
    assert_equal "oriel #{version}", shell_output("#{bin}/oriel --version").strip
  end
end
`;
}
