/** The command reads constructs that the app's own copy of this package made, so the two versions must fit. */
import { dirname } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { nearestPackage, packageInfo } from '../../core/package-info';

/** Raise this when a change to the slots or marks (see `core/protocol.ts`) leaves earlier releases behind. */
const OLDEST_DRIVEN = '0.1.0';

/** Compares major and minor numbers. A patch release never changes what the copies share. */
function isBefore(version: string, other: string): boolean {
  const [[major = 0, minor = 0], [otherMajor = 0, otherMinor = 0]] = [numbersOf(version), numbersOf(other)];
  return major === otherMajor ? minor < otherMinor : major < otherMajor;
}

const numbersOf = (version: string): number[] => version.split('.').map(Number);

/**
 * Throws if any of the files belongs to a copy of this package that the command cannot drive.
 * @param files the modules that the app has loaded.
 * @param name what errors call the app.
 */
export function refuseOtherVersions(files: readonly string[], name: string): void {
  const own = packageInfo();
  for (const folder of new Set(files.map(dirname))) {
    const copy = nearestPackage(folder);
    if (copy?.name !== own.name || !copy.version) continue;
    const age = isBefore(own.version, copy.version) ? 'new' : isBefore(copy.version, OLDEST_DRIVEN) && 'old';
    if (!age) continue;
    throw new UmbrellaError(
      `${name}: the app uses ${own.name} ${copy.version} (${copy.root}), which is too ${age} for this command, version ${own.version}.\n  Run the app's own command: \`npx umbrella\` in its folder. Or install the same version for both.`,
    );
  }
}
