import { execFileSync } from 'node:child_process';

/** What kubectl makes of one object written as YAML. It needs no cluster. */
export function readByKubectl(text: string): any {
  const args = ['patch', '--local', '--type=merge', '--patch={}', '--output=json', '--filename=-'];
  const env = { ...process.env, KUBECONFIG: '/dev/null' };
  return JSON.parse(execFileSync('kubectl', args, { input: text, env, encoding: 'utf8', maxBuffer: 1 << 28 }));
}

export const PROBE = { apiVersion: 'example.com/v1', kind: 'Probe', metadata: { name: 'probe' } };
