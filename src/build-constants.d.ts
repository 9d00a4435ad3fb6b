/** When this binary was built, in milliseconds since the epoch. */
declare const BUILD_TIME: number;
declare const BUILD_VERSION: string;
/** Where releases are published. Empty if this build knows of none. */
declare const BUILD_RELEASE_URL: string;
/** Words that may mean a command which runs without the daemon. */
declare const BUILD_LOCAL_WORDS: string[];
/** The text of src/workflow/api.ts. */
declare const BUILD_WORKFLOW_API: string;

/** A file in src/injected, bundled on its own into an expression that yields its exports. */
declare module "page-script:*" {
  const source: string;
  export default source;
}
