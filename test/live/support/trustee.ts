import { createHash, createPublicKey, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Issuer } from '../../components/trustee/issuer';
import { tenant } from '../../components/trustee/support';
import { eventually, run } from '../../support/processes';
import { find } from '../../support/stack';
import { type Image, type Pod, startPod } from './pod';
import { upstreamProgram } from './programs';

export const TRUSTEE_PROGRAMS = ['kbs', 'kbs-grpc-as', 'grpc-as', 'rvps', 'kbs-client'];
export const RESOURCE = 'default/model/key';
export const VALUE = 'the model key';
/** What the sample attester reports. */
export const SAMPLE = { launch_digest: ['abcde'], svn: ['1'], major_version: 1, minimum_minor_version: 4 };
export const DENIED = 'PolicyDeny';

export const claimsOf = (token: string) => JSON.parse(Buffer.from(token.split('.')[1]!, 'base64url').toString());

export const secret = (name: string, stringData: Record<string, string>) => ({
  kind: 'Secret',
  metadata: { name },
  stringData,
});

/** By the image that we name, so that a wrong build of the key broker fails here too. */
const IMAGES: [RegExp, Image['files']][] = [
  [/\/key-broker-service:built-in-as-v/, { '/usr/local/bin/kbs': 'kbs' }],
  [/\/key-broker-service:v/, { '/usr/local/bin/kbs': 'kbs-grpc-as' }],
  [/\/attestation-service:v/, { '/usr/local/bin/grpc-as': 'grpc-as' }],
  [/\/reference-value-provider-service:v/, { '/usr/local/bin/rvps': 'rvps' }],
];

const TEE_KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });

/** Where a tenant's keys come from: the stand-in for cert-manager, or the real one. */
type Keys = Pick<Issuer, 'secrets' | 'get'> & { renew(name: string): unknown };

/** One pod of a tenant that brokers `RESOURCE`, and upstream's client with the sample attester. */
export class Instance {
  readonly issuer: Keys;
  pod!: Pod;
  readonly #objects: any[];
  readonly #dir = mkdtempSync(join(tmpdir(), 'umbrella-kbs-'));
  /** The root that its clients pinned on the first day. */
  pinned?: string;

  /** @param sibling what has its keys already, such as another replica */
  constructor(options: Parameters<typeof tenant>[0] = {}, sibling?: { readonly issuer: Keys }) {
    const https = { ipAddresses: ['127.0.0.1'], ...options.https };
    this.#objects = tenant({ secrets: [{ name: 'model', keys: ['key'] }], ...options, https });
    this.issuer = sibling?.issuer ?? new Issuer(this.#objects);
    this.pinned = this.issuer.secrets.get('trustee-https')?.stringData['ca.crt'];
  }

  get containers(): any[] {
    return find(this.#objects, 'Deployment').spec.template.spec.containers;
  }

  /** What the pod can mount. A later object wins over its namesake. */
  world(more: readonly any[] = []): any[] {
    return [...more, secret('model', { key: VALUE }), ...this.issuer.secrets.values(), ...this.#objects];
  }

  async start(more: readonly any[] = [], reach: number[] = [], files: Image['files'] = {}): Promise<this> {
    const images = Object.fromEntries(
      this.containers.map(({ name, image }) => [
        name,
        { files: { ...IMAGES.find(([pattern]) => pattern.test(image))![1], ...files } },
      ]),
    );
    this.pod = await startPod({
      deployment: find(this.#objects, 'Deployment'),
      objects: this.world(more),
      images,
      reach,
    });
    await this.ready();
    return this;
  }

  async ready(): Promise<void> {
    await this.pod.ready();
    for (const { name, readinessProbe } of this.containers.filter(({ readinessProbe }) => readinessProbe.exec)) {
      const passes = async () => (await this.pod.exec(name, readinessProbe.exec.command)) === 0;
      await eventually(`${name} to be ready`, passes, 60_000).catch((error) => {
        throw new Error(`${error.message}\n${this.pod.log(name).slice(-3000)}`);
      });
    }
  }

  /** Does as the kubelet would with the exec liveness probes, and names the containers that it restarted. */
  async restartFailing(): Promise<string[]> {
    const restarted = [];
    for (const { name, livenessProbe } of this.containers.filter(({ livenessProbe }) => livenessProbe.exec)) {
      if ((await this.pod.exec(name, livenessProbe.exec.command)) === 0) continue;
      await this.pod.kill(name);
      restarted.push(name);
    }
    await this.ready();
    return restarted;
  }

  file(name: string, content: string): string {
    writeFileSync(join(this.#dir, name), content);
    return join(this.#dir, name);
  }

  async client(...args: string[]) {
    const url = `${this.pinned ? 'https' : 'http'}://127.0.0.1:${await this.pod.port(8080)}`;
    const trust = this.pinned ? ['--cert-file', this.file('root.crt', this.pinned)] : [];
    const options = {
      allowFailure: true,
      cwd: this.#dir,
      env: { HOME: this.#dir, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' },
    };
    return run(upstreamProgram('kbs-client'), ['--url', url, ...trust, ...args], options);
  }

  async token(): Promise<string> {
    const { status, stdout, stderr } = await this.client(
      'attest',
      '--tee-key-file',
      this.file('tee.key', String(TEE_KEY)),
    );
    if (status !== 0) throw new Error(`No token: ${stderr}\n${this.pod.log().slice(-2000)}`);
    return stdout.trim().split('\n').at(-1)!;
  }

  /** Attests as the sample attester with NVIDIA devices beside it, which upstream's client does only on real ones. */
  async tokenWith(devices: readonly object[]): Promise<string> {
    const port = await this.pod.port(8080);
    const post = async (path: string, body: object, cookie = '') => {
      const headers = { 'content-type': 'application/json', cookie };
      const options = {
        host: '127.0.0.1',
        port,
        path: `/kbs/v0/${path}`,
        method: 'POST',
        ca: this.pinned,
        agent: false,
      };
      const [response] = await once(request({ ...options, headers }).end(JSON.stringify(body)), 'response');
      const text = (await response.toArray()).join('');
      if (response.statusCode !== 200) throw new Error(`${text}\n${this.pod.log().slice(-3000)}`);
      return { ...JSON.parse(text), cookie: response.headers['set-cookie'][0].split(';')[0] };
    };
    const { nonce, cookie } = await post('auth', { version: '0.4.0', tee: 'sample', 'extra-params': {} });
    const { x, y } = createPublicKey(TEE_KEY).export({ format: 'jwk' });
    const additional = JSON.stringify({ nvidia: { device_evidence_list: devices } });
    // The keys are in order, since the hash is of canonical JSON.
    const runtime = { nonce, 'tee-pubkey': { alg: 'ECDH-ES+A256KW', crv: 'P-256', kty: 'EC', x, y } };
    const bound = JSON.stringify({ 'additional-evidence': additional, ...runtime });
    const primary = { svn: '1', report_data: createHash('sha384').update(bound).digest('base64') };
    const evidence = { primary_evidence: primary, additional_evidence: additional };
    return (await post('attest', { 'runtime-data': runtime, 'tee-evidence': evidence }, cookie)).token;
  }

  /** A resource, or the kind of error that the key broker answered with. It attests, unless given a token. */
  async get(path = RESOURCE, token?: string): Promise<string> {
    const bearer = token
      ? ['--attestation-token', this.file('token', token), '--tee-key-file', this.file('tee.key', String(TEE_KEY))]
      : [];
    const logged = this.pod.log().length;
    const { status, stdout, stderr } = await this.client('get-resource', '--path', path, ...bearer);
    if (status === 0) return Buffer.from(stdout.trim().split('\n').at(-1)!, 'base64').toString();
    // The client asks again with no token after a refusal, and reports only that last answer.
    const errors = this.pod
      .log()
      .slice(logged)
      .match(/PolicyDeny|TokenVerifierError/);
    return errors?.[0] ?? stderr;
  }

  async stop(): Promise<void> {
    await this.pod?.stop();
    rmSync(this.#dir, { recursive: true });
  }
}
