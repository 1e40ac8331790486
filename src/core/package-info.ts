import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** This package's folder and what its package.json says. */
export interface PackageInfo {
  readonly root: string;
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly scripts: Readonly<Record<string, string>>;
  readonly peerDependencies: Readonly<Record<string, string>>;
  readonly dependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export function packageInfo(): PackageInfo {
  // The compiled code lies one folder deeper than the source.
  return nearestPackage(__dirname) as PackageInfo;
}

/** The package that a folder belongs to, if any. */
export function nearestPackage(folder: string): (Partial<PackageInfo> & { readonly type?: string }) | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return dirname(folder) === folder ? undefined : nearestPackage(dirname(folder));
  return { ...(JSON.parse(readFileSync(file, 'utf8').replace(/^\ufeff/, '')) as object), root: folder };
}
