import type { Outcome } from "../protocol/messages.ts";

const LONGEST_SIDE = 2000;
/** 1 MB once in base64, which is the least that a common client takes. */
const MOST_BYTES = 750_000;
const MOST_IMAGES = 4;
const JPEG_QUALITIES = [80, 50, 20];

export interface InlineImage {
  data: string;
  mimeType: string;
  /** Says how it differs from the file. */
  remark?: string;
}

/** The images that a command, or the steps of a batch, saved. */
export function imagesIn({ data }: Outcome): Promise<InlineImage[]> {
  const { results } = (data ?? {}) as { results?: { data?: object | null }[] };
  const replies = Array.isArray(results) ? results.map((step) => step.data) : [data];
  const paths = replies.map((reply) => (reply as { path?: unknown } | null)?.path).filter(isImagePath);
  // The reply names the file, and stands without a picture that cannot be decoded.
  return Promise.all(paths.slice(-MOST_IMAGES).map((path) => inline(path).catch(() => []))).then((all) => all.flat());
}

function isImagePath(path: unknown): path is string {
  return typeof path === "string" && /^\/.*\.(?:png|jpe?g|webp)$/is.test(path);
}

async function inline(path: string): Promise<InlineImage> {
  const file = await Bun.file(path).bytes();
  const { width, height, format } = await new Bun.Image(file).metadata();
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
  if (scale === 1 && file.length <= MOST_BYTES) return { data: file.toBase64(), mimeType: `image/${format}` };

  const [fitWidth = 1, fitHeight = 1] = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  let bytes: Uint8Array = file;
  for (const quality of JPEG_QUALITIES) {
    bytes = await new Bun.Image(file).resize(fitWidth, fitHeight).jpeg({ quality }).bytes();
    if (bytes.length <= MOST_BYTES) break;
  }
  const remark = `the image here is a ${fitWidth}×${fitHeight} JPEG; the file has all ${width}×${height} pixels`;
  return { data: bytes.toBase64(), mimeType: "image/jpeg", remark };
}
