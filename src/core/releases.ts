const RELEASES = ['1.5.0', '1.5.1', '1.5.2'] as const;

/** The Kuadrant releases that `version` can name. Oldest first; the last is the default. */
export const VERSIONS: readonly string[] = RELEASES;
export const DEFAULT_VERSION = VERSIONS.at(-1) as string;

/**
 * By program: its image tag in each Kuadrant release, or its one tag if it is released apart from Kuadrant. Each
 * component has these in its `versions.ts`, and the compiler points out every one that lacks a new release.
 */
export type ImageTags<Program extends string = string> = Readonly<
  Record<Program, string | Readonly<Record<(typeof RELEASES)[number], string>>>
>;
