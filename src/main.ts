const argv = process.argv.slice(2);

if (argv[0] === "--daemon") {
  await (await import("./daemon/main.ts")).runDaemon(argv.slice(1));
} else if (argv.length === 0 || argv.some((word) => BUILD_LOCAL_WORDS.includes(word))) {
  process.exit(await (await import("./local/main.ts")).runLocally(argv));
} else {
  process.exit(await (await import("./client/cli.ts")).runInDaemon(argv));
}

export {};
