// What the release script writes and `upgrade` reads.

import { z } from "zod";

export const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"] as const;
export type Platform = (typeof PLATFORMS)[number];

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;
export const MANIFEST = "manifest.json";
export const MANIFEST_FORMAT = 1;

export const versionSchema = z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/);

export const manifestSchema = z.object({
  format: z.literal(MANIFEST_FORMAT),
  version: versionSchema,
  platforms: z.record(
    z.string(),
    z.object({ file: z.string().regex(/^\w[\w.-]*$/), sha256: z.string().regex(/^[0-9a-f]{64}$/), size: z.number() }),
  ),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** The npm package that holds one platform's executable. */
export function platformPackage(platform: string): string {
  return `oriel-${platform}`;
}
