import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readManifests } from '../../../src/readers/manifests';
import { UPSTREAM } from '../../support/needs';

/** The YAML files below one of upstream's folders. */
export function upstreamFiles(folder: string): string[] {
  return readdirSync(join(UPSTREAM, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .map((name) => join(UPSTREAM, folder, name));
}

export function upstreamManifests(folder: string): any[] {
  return upstreamFiles(folder).flatMap((file) =>
    readManifests(readFileSync(file, 'utf8'), file).map(({ manifest }) => manifest),
  );
}
