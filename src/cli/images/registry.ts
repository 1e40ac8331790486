/** Asks registries for digests through the user's crane or skopeo, which have their credentials, proxies and certificates. */
import { execFile } from 'node:child_process';
import { UmbrellaError } from '../../core/finding';
import { sha256 } from '../../core/sha256';
import { DIGEST } from '../../images/lock';
import { fullReference, parseReference } from '../../images/reference';
import type { Io } from '../io';

const TIMEOUT = 120_000;
const LOOPBACK = /^(localhost|127\.0\.0\.1)(:\d+)?$/;

interface Client {
  readonly program: string;
  readonly args: (image: string) => string[];
  readonly digestIn: (output: Buffer) => string;
}

/**
 * Each knows credentials that the other does not: crane has Docker's `credsStore`, and skopeo reads `auth.json` beside
 * a Docker config. Both give the digest of a multi-platform image's index, so the pin suits every node.
 */
const CLIENTS: readonly Client[] = [
  { program: 'crane', args: (image) => ['digest', image], digestIn: (output) => String(output).trim() },
  {
    program: 'skopeo',
    // As Docker and crane do, allow a registry on this machine to have no TLS.
    args: (image) => [
      ...['inspect', '--raw', ...(LOOPBACK.test(parseReference(image).registry) ? ['--tls-verify=false'] : [])],
      `docker://${image}`,
    ],
    digestIn: (manifest) => `sha256:${sha256(manifest)}`,
  },
];

/** A digest, or why there is none. */
export type Answer = { readonly digest: string } | { readonly failure: string };

/** Undefined when the program is not installed. */
function ask({ program, args, digestIn }: Client, image: string, env: Io['env']): Promise<Answer | undefined> {
  const options = { env, encoding: 'buffer', timeout: TIMEOUT, maxBuffer: 1 << 24 } as const;
  return new Promise((resolve) => {
    execFile(program, args(image), options, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') return resolve(undefined);
      const digest = error || stdout.length === 0 ? '' : digestIn(stdout);
      if (DIGEST.test(digest)) return resolve({ digest });
      const lines = String(stderr).trim().split('\n');
      const said = lines.findLast((line) => /^Error: |level=fatal/.test(line)) ?? lines.at(-1) ?? '';
      const cause = said.replace(/^Error: |^time=.*? msg=|\\?"/g, '') || (error?.message ?? 'it printed no digest');
      resolve({ failure: `${program}: ${error?.killed ? `no answer in ${TIMEOUT / 1000} seconds` : cause}` });
    });
  });
}

export async function resolveDigest(image: string, env: Io['env']): Promise<Answer> {
  const failures: string[] = [];
  for (const client of CLIENTS) {
    const answer = await ask(client, fullReference(image), env);
    if (answer && 'digest' in answer) return answer;
    if (answer) failures.push(answer.failure);
  }
  if (failures.length > 0) return { failure: failures.join('\n') };
  throw new UmbrellaError(
    '--lock asks registries through crane or skopeo, and neither is on PATH\n  Install one of them.',
  );
}
