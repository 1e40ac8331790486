/** A real container registry on loopback, Debian's `docker-registry`. It also serves Helm's `oci://` charts. */
import { createHash } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemons, eventually, freePort } from './processes';

/** What `describeWith` must have. */
export const REGISTRY = ['docker-registry'];
export const USER = 'user';
export const PASSWORD = 'password';
/** The registry takes only bcrypt, which Node lacks. */
const HTPASSWD = `${USER}:$2y$04$abcdefghijklmnopqrstuughE8Ev8uGFaUgY2cNEySvxngrb/Jzdm\n`;

export interface Registry {
  /** Such as `127.0.0.1:20000`. It speaks plain HTTP. */
  readonly address: string;
  /** Pushes an index of two tiny images that differ with `content`, and gives its digest. */
  push(nameAndTag: string, content?: string): Promise<string>;
  /** The digest that a `name:tag` or a `name@digest` leads to, if it is there. */
  digestOf(reference: string): Promise<string | undefined>;
  stop(): Promise<void>;
}

const OCI = 'application/vnd.oci.image';
const sha256 = (body: string): string => `sha256:${createHash('sha256').update(body).digest('hex')}`;

/** @param options with `password`, it answers only `USER` with `PASSWORD`. */
export async function startRegistry({ password = false } = {}): Promise<Registry> {
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-registry-'));
  const [daemons, address] = [new Daemons(dir), `127.0.0.1:${await freePort()}`];
  const config = {
    version: '0.1',
    log: { level: 'error', accesslog: { disabled: true } },
    storage: { inmemory: {} },
    http: { addr: address, secret: 'none' },
    ...(password && { auth: { htpasswd: { realm: 'test', path: join(dir, 'htpasswd') } } }),
  };
  writeFileSync(join(dir, 'htpasswd'), HTPASSWD);
  writeFileSync(join(dir, 'config.yaml'), JSON.stringify(config));
  daemons.start('docker-registry', ['serve', join(dir, 'config.yaml')]);

  const request = async (method: string, path: string, headers: Record<string, string> = {}, body?: string) => {
    const authorization = `Basic ${btoa(`${USER}:${PASSWORD}`)}`;
    const answer = await fetch(new URL(path, `http://${address}`), {
      method,
      body,
      headers: { authorization, ...headers },
    });
    const text = await answer.text();
    if (!answer.ok && method !== 'HEAD') throw new Error(`${method} ${path}: ${answer.status} ${text}`);
    return answer;
  };
  await eventually('the registry', () => request('GET', '/v2/'), 60_000);

  return {
    address,
    async push(nameAndTag, content = nameAndTag) {
      const [name, tag] = nameAndTag.split(':');
      const put = async (mediaType: string, fields: object, reference?: string) => {
        const body = JSON.stringify({ schemaVersion: 2, mediaType, ...fields });
        await request('PUT', `/v2/${name}/manifests/${reference ?? sha256(body)}`, { 'content-type': mediaType }, body);
        return { mediaType, digest: sha256(body), size: body.length };
      };
      const manifests = [];
      for (const architecture of ['amd64', 'arm64']) {
        const platform = { architecture, os: 'linux' };
        const body = JSON.stringify({ ...platform, author: content, rootfs: { type: 'layers', diff_ids: [] } });
        const upload = (await request('POST', `/v2/${name}/blobs/uploads/`)).headers.get('location');
        await request('PUT', `${upload}&digest=${sha256(body)}`, { 'content-type': 'application/octet-stream' }, body);
        const blob = { mediaType: `${OCI}.config.v1+json`, digest: sha256(body), size: body.length };
        manifests.push({ ...(await put(`${OCI}.manifest.v1+json`, { config: blob, layers: [] })), platform });
      }
      return (await put(`${OCI}.index.v1+json`, { manifests }, tag)).digest;
    },
    async digestOf(reference) {
      const path = `/v2/${reference.replace(/[:@]/, '/manifests/')}`;
      const answer = await request('HEAD', path, { accept: `${OCI}.index.v1+json` });
      return answer.headers.get('docker-content-digest') ?? undefined;
    },
    stop: () => daemons.stop(),
  };
}
