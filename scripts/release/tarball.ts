import { $ } from "bun";

/** Packs `names`, which are in `folder`, as a .tar.gz that keeps their modes. */
export async function writeTarball(path: string, folder: string, names: string[], level: number): Promise<void> {
  // Without the variable, macOS adds a file of attributes for each entry.
  await $`COPYFILE_DISABLE=1 tar --format=ustar -cf ${path}.tar -C ${folder} ${names}`;
  await $`gzip -n -${level} ${path}.tar`;
  await $`mv ${path}.tar.gz ${path}`;
}
