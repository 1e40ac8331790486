/**
 * What runs around Trustee's programs. It uses only sh, bash, sed and coreutils, which the images have from their
 * Ubuntu and Debian bases. None of it holds a user's text, or a `$(`, which Kubernetes would try to expand.
 */
import * as v from '../../values';
import { CONFIG_DIR, KEYS_DIR, STORAGE_DIR } from './names';
import type { Tenant } from './tenant';

/** How a container starts, and how it is found to need a restart. */
export interface Startup {
  readonly command: v.Val<readonly v.Val<string>[]>;
  readonly args: readonly v.Val<string>[];
  readonly livenessProbe: v.Val<object>;
}

const KEYS = `cat ${KEYS_DIR}/*/*`;

/** A check that something listens on loopback, where the kubelet's own probes cannot reach. */
export const listening = (address: string): string => `: </dev/tcp/${address.replace(':', '/')}`;

/**
 * Trustee reads its keys once, while the kubelet keeps their files current. So the container notes their fingerprint
 * before the program reads them, and fails its liveness probe once they differ.
 */
export function startup(
  container: string,
  program: string,
  args: readonly v.Val<string>[],
  { watched, prepare, alive }: { watched: v.Val<boolean>; prepare?: v.Opt<string>; alive: object },
): Startup {
  const record = `${STORAGE_DIR}/${container}.keys`;
  const script = v.text`set -e\n${v.when(watched, `${KEYS} | sha256sum >${record}\n`)}${prepare}exec "$0" "$@"`;
  const unchanged = `${KEYS} | sha256sum --status -c ${record} || { echo keys were renewed; exit 1; }`;
  const check = { exec: { command: ['/bin/sh', '-c', unchanged] } };
  return {
    command: v.when(v.or(watched, v.isSet(prepare)), ['/bin/sh', '-c', script, program], [program]),
    args,
    livenessProbe: v.merge(v.when(watched, check, alive), { periodSeconds: 20, timeoutSeconds: 5 }),
  };
}

/** Prints a Secret's value as a TOML string, without the line break that `--from-file` tends to bring. */
const secretSetting = (prefix: string, file: string): string =>
  `printf '${prefix} = "'; tr -d '\\r\\n' <${KEYS_DIR}/${file} | sed 's/[\\\\"]/\\\\&/g'; echo '"'\n`;

const GIVEN = `${CONFIG_DIR}/kbs-config.toml`;
const ASSEMBLED = `${STORAGE_DIR}/kbs-config.toml`;
const API_KEY = secretSetting('api_key', 'trust-authority/api-key');
const REDIS_URL = secretSetting('[storage_backend.backends.redis]\\nurl', 'redis/url');

/** The key broker takes these two credentials only inside its configuration, so they join it in memory at start. */
export function assembly({ trustAuthority, redis }: Tenant): { prepare: v.Opt<string>; file: v.Val<string> } {
  const needed = v.or(trustAuthority, redis);
  const script = v.text`{\ncat ${GIVEN}\n${v.when(trustAuthority, API_KEY)}${v.when(redis, REDIS_URL)}} >${ASSEMBLED}\n`;
  return { prepare: v.when(needed, script), file: v.when(needed, ASSEMBLED, GIVEN) };
}
