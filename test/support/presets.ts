/** The presets' charts from a registry on loopback, in place of their public addresses. */
import { readFileSync, writeFileSync } from 'node:fs';
import { run } from './processes';
import type { Registry } from './registry';

/** Pushes chart archives, and gives the `repo` that has them. */
export async function pushCharts({ address }: Registry, archives: readonly string[]): Promise<string> {
  const repo = `oci://${address}/charts`;
  for (const archive of archives) await run('helm', ['push', '--plain-http', archive, repo]);
  return repo;
}

/** Gives each add-on that `init --gateway` wrote into a stack file or an app this `repo`. */
export function useRepo(file: string, repo: string): void {
  const names = '(?:gateway-api|cert-manager|envoy-gateway|istio)';
  const text = readFileSync(file, 'utf8')
    .replace(new RegExp(`^( *)- name: ${names}$`, 'gm'), `$&\n$1  repo: ${repo}`)
    .replace(new RegExp(`name: '${names}', (?=version)`, 'g'), `$&repo: '${repo}', `);
  expect(text.split(repo)).toHaveLength(4);
  writeFileSync(file, text);
}
