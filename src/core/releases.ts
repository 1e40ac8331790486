/**
 * The built-in lines of Kuadrant, each with its patch releases, oldest first. The patches of a line have the same
 * objects, permissions and settings. What differs between lines is in each component's `lines.ts` and in its APIs.
 */
export const LINES = {
  '1.4': ['1.4.2', '1.4.3', '1.4.4', '1.4.5', '1.4.6'],
  '1.5': ['1.5.0', '1.5.1', '1.5.2'],
} as const;

type Line = keyof typeof LINES;

/** A built-in release of Kuadrant. */
export type Release = (typeof LINES)[Line][number];

/** Something of a component for each line. The compiler points out every such table that lacks a new line. */
export type PerLine<T> = Readonly<Record<Line, T>>;

/** By program: its image tag in each release. Each component that comes with Kuadrant has these in its `versions.ts`. */
export type ImageTags<Program extends string = string> = Readonly<Record<Program, Readonly<Record<Release, string>>>>;

/** The releases that `version` can name, oldest first. */
export const VERSIONS: readonly string[] = Object.values(LINES).flat();

/** It does not follow the newest release, since that would upgrade every stack that names none. */
export const DEFAULT_VERSION: string = '1.5.2' satisfies Release;

/** The built-in release of each program that is released apart from Kuadrant, by the option that selects it. */
export const OWN_RELEASES = { trusteeVersion: '0.21.0', mcpGatewayVersion: '0.9.0' };

/** The line of any release, built in or not: `1.4` for `1.4.7`. */
export function lineOf(version: string): string {
  return version.replace(/^v/, '').split('.').slice(0, 2).join('.');
}

/** Whether a release is another one or a later one. Either may also be a line, which stands for its first release. */
export function atLeast(version: string, other: string): boolean {
  const [mine, theirs] = [version, other].map((each) => each.match(/\d+/g)?.map(Number) ?? []) as [number[], number[]];
  const differing = [0, 1, 2].find((index) => (mine[index] ?? 0) !== (theirs[index] ?? 0));
  return differing === undefined || (mine[differing] ?? 0) > (theirs[differing] ?? 0);
}

/** The built-in release that is most like any release: the last of its line that is not later, or else the closest. */
export function nearestRelease(version: string): string {
  if (VERSIONS.includes(version)) return version;
  const own = VERSIONS.filter((each) => lineOf(each) === lineOf(version));
  const candidates = own.length > 0 ? own : VERSIONS;
  return candidates.findLast((each) => atLeast(version, each)) ?? (candidates[0] as string);
}

/** The releases of the built-in line that is nearest to a release, oldest first. */
export function patchesOf(version: string): readonly string[] {
  return LINES[lineOf(nearestRelease(version)) as Line];
}
