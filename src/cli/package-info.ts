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
  let root = __dirname;
  while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  return { ...(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as PackageInfo), root };
}
