import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { UPSTREAM } from '../support/needs';

export interface UpstreamFile {
  /** Its path under the folder, such as `AuthPolicy/basic.yaml`. */
  readonly name: string;
  readonly text: string;
  readonly manifest: any;
}

/** The YAML files under one folder of upstream's material. Each holds one object. */
export function upstreamFiles(
  folder: 'crds' | 'samples' | 'samples-rejected' | 'neighbours/gateway-api' | `lines/${string}/crds`,
): UpstreamFile[] {
  return readdirSync(join(UPSTREAM, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .map((name) => {
      const text = readFileSync(join(UPSTREAM, folder, name), 'utf8');
      return { name, text, manifest: parse(text) };
    });
}
