import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { connect } from '../../src/cluster/client/connection';
import { type Context, loadContext, podContext } from '../../src/cluster/client/kubeconfig';
import { proxyFor } from '../../src/cluster/client/proxy';
import { Transport } from '../../src/cluster/client/transport';
import { scratch, umbrella } from '../support/cli';
import { describeWith } from '../support/needs';
import { run } from '../support/processes';
import { makeCertificates, Recorder } from './support/sign-in';

/** Replaces whatever this machine has set. */
const CLEAN = Object.fromEntries(
  ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'KUBERNETES_SERVICE_HOST']
    .flatMap((name) => [name, name.toLowerCase()])
    .map((name) => [name, '']),
);

/** Records its request, and answers with the status in ANSWER. */
const PLUGIN = `#!/bin/sh
echo "$KUBERNETES_EXEC_INFO" >> "$HOME/requests"
printf '{"kind":"ExecCredential","apiVersion":"client.authentication.k8s.io/%s","status":%s}' "$1" "$ANSWER"
`;
const plugin = (status: object, more: object = {}, version = 'v1') => ({
  exec: {
    apiVersion: `client.authentication.k8s.io/${version}`,
    command: './bin/plugin',
    args: [version],
    env: [{ name: 'ANSWER', value: JSON.stringify(status) }],
    ...(version === 'v1' && { interactiveMode: 'IfAvailable' }),
    ...more,
  },
});

interface Setup {
  readonly cluster?: object;
  readonly user?: object;
  /** More of the kubeconfig, or parts in place of the usual ones. */
  readonly config?: object;
  readonly files?: Record<string, string>;
  /** KUBECONFIG. */
  readonly list?: readonly string[];
  /** `~` stands for the folder of the files. */
  readonly env?: Record<string, string>;
}

describeWith(['kubectl', 'openssl'], 'signing in', () => {
  const recorder = new Recorder();
  let pem: Record<string, string>;
  beforeAll(async () => recorder.start((pem = await makeCertificates())));
  afterAll(() => recorder.stop());

  const at = (name: keyof Recorder['ports'], host = '127.0.0.1') => `${host}:${recorder.ports[name]}`;
  const kubeconfig = ({ cluster, user = { token: 't' }, config }: Setup) =>
    JSON.stringify({
      'current-context': 'main',
      clusters: [
        {
          name: 'main',
          cluster: { server: `https://${at('https')}`, 'certificate-authority': 'root.crt', ...cluster },
        },
      ],
      users: [{ name: 'main', user }],
      contexts: [{ name: 'main', context: { cluster: 'main', user: 'main' } }],
      ...config,
    });

  function prepare(setup: Setup) {
    const home = scratch({ ...pem, 'bin/plugin': PLUGIN, config: kubeconfig(setup), ...setup.files });
    chmodSync(join(home, 'bin/plugin'), 0o755);
    const files = (setup.list ?? ['config']).map((file) => join(home, file));
    const own = Object.entries(setup.env ?? {}).map(([name, value]) => [name, value.replace('~', home)]);
    const env: Record<string, string> = {
      ...CLEAN,
      ...Object.fromEntries(own),
      HOME: home,
      KUBECONFIG: files.join(delimiter),
      // Where kubectl goes when it finds no cluster, in place of localhost:8080.
      KUBERNETES_MASTER: `http://${at('http')}/no-cluster`,
    };
    const log = join(home, 'requests');
    const requests = () =>
      existsSync(log)
        ? readFileSync(log, 'utf8')
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line))
        : [];
    return { home, env, requests, context: () => loadContext(files, undefined, env) };
  }

  async function withTransport(
    context: Context,
    env: Record<string, string>,
    work = (get: () => Promise<unknown>) => get(),
  ) {
    recorder.seen = {};
    const connection = connect(context, { env });
    const transport = new Transport(connection, 60_000);
    try {
      await work(() => transport.request({ method: 'GET', path: '/version', action: 'read the version' }));
      return recorder.seen;
    } finally {
      connection.close();
    }
  }
  const ours = async (setup: Setup) => {
    const { context, env, requests } = prepare(setup);
    return { seen: await withTransport(context(), env), requests: requests() };
  };
  const kubectls = async (setup: Setup) => {
    const { env, requests } = prepare(setup);
    recorder.seen = {};
    await run('kubectl', ['get', '--raw', '/version'], { env });
    return { seen: recorder.seen, requests: requests() };
  };

  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
  const T = bearer('t');
  const NO_CA = { 'certificate-authority': undefined };
  const NAMED = { server: 'https://cluster.test' };
  // This address leads to loopback, but is not exempt from proxies as 127.0.0.1 is.
  const proxiable = () => ({ server: `https://${at('https', '0.0.0.0')}` });
  const ID_TOKEN = ['{}', '{"exp":99999999999}', 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.');

  test.each<[string, () => Setup, object]>([
    ['a token file', () => ({ user: { tokenFile: 'token' }, files: { token: 'filed\n' } }), bearer('filed')],
    [
      'a token file beside a token',
      () => ({ user: { token: 't', tokenFile: 'token' }, files: { token: 'filed' } }),
      bearer('filed'),
    ],
    ['a missing token file beside a token', () => ({ user: { token: 't', tokenFile: 'absent' } }), T],
    ['a password', () => ({ user: { username: 'a', password: 'b' } }), { authorization: `Basic ${btoa('a:b')}` }],
    [
      'a client certificate',
      () => ({ user: { 'client-certificate': 'alice.crt', 'client-key-data': btoa(pem['alice.key']!) } }),
      { certificate: 'alice' },
    ],
    [
      'the oidc provider',
      () => ({
        user: {
          'auth-provider': {
            name: 'oidc',
            config: { 'id-token': ID_TOKEN, 'client-id': 'a', 'idp-issuer-url': `https://${at('https')}` },
          },
        },
      }),
      bearer(ID_TOKEN),
    ],
    ['a plugin beside the file', () => ({ user: plugin({ token: 'p' }) }), bearer('p')],
    [
      'a v1beta1 plugin on PATH',
      () => ({
        user: plugin({ token: 'p' }, { command: 'plugin' }, 'v1beta1'),
        env: { PATH: `~/bin${delimiter}${process.env.PATH}` },
      }),
      bearer('p'),
    ],
    [
      'a plugin that asks about the cluster',
      () => ({
        user: plugin({ token: 'p' }, { provideClusterInfo: true }),
        cluster: {
          'tls-server-name': 'cluster.test',
          extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }],
        },
      }),
      bearer('p'),
    ],
    [
      'a plugin that gives a certificate',
      () => ({ user: plugin({ clientCertificateData: pem['alice.crt'], clientKeyData: pem['alice.key'] }) }),
      { certificate: 'alice' },
    ],
    ['a plugin beside a token', () => ({ user: { token: 't', ...plugin({ token: 'p' }) } }), T],
    [
      'impersonation',
      () => ({
        user: {
          token: 't',
          as: 'zoë',
          'as-uid': '7',
          'as-groups': ['a', 'b, c'],
          'as-user-extra': { 'example.com/scope': ['x', 'y'] },
        },
      }),
      {
        ...T,
        'impersonate-user': 'zoë',
        'impersonate-uid': '7',
        'impersonate-group': 'a|b, c',
        'impersonate-extra-example.com%2fscope': 'x|y',
      },
    ],
    [
      'unused entries that are empty',
      () => ({
        list: ['config', 'other'],
        files: {
          other:
            'contexts: [{name: old, context: {cluster: "", user: ""}}]\nclusters: [{name: old, cluster: {server: ""}}]\nusers: null',
        },
      }),
      T,
    ],
    [
      'empty and missing files in KUBECONFIG',
      () => ({ list: ['empty', 'absent', 'comment', 'config'], files: { empty: '', comment: '# none\n' } }),
      T,
    ],
    [
      'a name in two files',
      () => ({
        list: ['config', 'other'],
        files: { other: kubeconfig({ user: { token: 'second', as: 'b' }, config: { 'current-context': 'absent' } }) },
      }),
      T,
    ],
    [
      'a user in another folder',
      () => ({
        list: ['sub/users', 'config'],
        files: { 'sub/users': 'users: [{name: main, user: {tokenFile: token}}]', 'sub/token': 'near', token: 'far' },
      }),
      bearer('near'),
    ],
    [
      'plain HTTP',
      () => ({ cluster: { server: `http://${at('http')}` }, user: { token: 't', as: 'a' } }),
      { 'impersonate-user': 'a' },
    ],
    ['a server with no scheme', () => ({ cluster: { server: at('http') } }), {}],
    ['an authority in SSL_CERT_FILE', () => ({ cluster: NO_CA, env: { SSL_CERT_FILE: '~/root.crt' } }), T],
    [
      'an authority in SSL_CERT_DIR',
      () => ({ cluster: NO_CA, env: { SSL_CERT_DIR: '~/trust' }, files: { 'trust/any-name': pem['root.crt']! } }),
      T,
    ],
    ['an intermediate authority alone', () => ({ cluster: { 'certificate-authority': 'intermediate.crt' } }), T],
    ['insecure-skip-tls-verify', () => ({ cluster: { ...NO_CA, 'insecure-skip-tls-verify': true } }), T],
    [
      'HTTPS_PROXY with a password',
      () => ({ cluster: NAMED, env: { HTTPS_PROXY: `http://me:p%40ss@${at('proxy')}` } }),
      { ...T, proxied: 'me:p@ss@cluster.test' },
    ],
    [
      'https_proxy with no scheme, to an address',
      () => ({ cluster: proxiable(), env: { https_proxy: at('proxy') } }),
      { ...T, proxied: '0.0.0.0' },
    ],
    [
      'a proxy that speaks TLS',
      () => ({ cluster: NAMED, env: { HTTPS_PROXY: `https://${at('tlsProxy')}` } }),
      { ...T, proxied: 'cluster.test' },
    ],
    [
      'HTTP_PROXY',
      () => ({ cluster: { server: 'http://cluster.test' }, env: { HTTP_PROXY: at('proxy') } }),
      { url: 'http://cluster.test/version' },
    ],
    [
      'NO_PROXY with a network',
      () => ({ cluster: proxiable(), env: { HTTPS_PROXY: at('proxy'), NO_PROXY: 'a.test, 0.0.0.0/8' } }),
      T,
    ],
    [
      'NO_PROXY with another port',
      () => ({ cluster: proxiable(), env: { HTTPS_PROXY: at('proxy'), NO_PROXY: '0.0.0.0:1' } }),
      { ...T, proxied: '0.0.0.0' },
    ],
    [
      'NO_PROXY with only subdomains',
      () => ({ cluster: NAMED, env: { HTTPS_PROXY: at('proxy'), NO_PROXY: '.cluster.test,ster.test' } }),
      { ...T, proxied: 'cluster.test' },
    ],
    ['loopback beside HTTPS_PROXY', () => ({ env: { HTTPS_PROXY: at('proxy') } }), T],
    [
      'proxy-url beside NO_PROXY',
      () => ({ cluster: { 'proxy-url': `http://${at('proxy')}` }, env: { NO_PROXY: '*' } }),
      { ...T, proxied: '127.0.0.1' },
    ],
    [
      'a SOCKS proxy',
      () => ({ cluster: { ...NAMED, 'proxy-url': `socks5://${at('socks')}` } }),
      { ...T, proxied: 'cluster.test' },
    ],
  ])('%s presents what kubectl does', async (_name, setup, expected) => {
    const judge = await kubectls(setup());
    expect(judge.seen).toEqual(expected);
    expect(await ours(setup())).toEqual(judge);
  });

  test.each<[string, () => Setup, RegExp]>([
    ['a missing token file', () => ({ user: { tokenFile: 'absent' } }), /Cannot sign in.*absent/],
    ['an empty token file', () => ({ user: { tokenFile: 'token' }, files: { token: '\n' } }), /token is empty/],
    ['a user that is not defined', () => ({ config: { users: [] } }), /user "main", who is not defined/],
    ['a certificate with no key', () => ({ user: { 'client-certificate': 'alice.crt' } }), /no client-key/],
    ['groups with no user name', () => ({ user: { token: 't', 'as-groups': ['a'] } }), /need a user name/],
    [
      'groups that are not a list',
      () => ({ user: { token: 't', as: 'a', 'as-groups': 'a' } }),
      /as-groups must be a list/,
    ],
    [
      'an unknown auth-provider',
      () => ({ user: { 'auth-provider': { name: 'other' } } }),
      /"other" has no valid token/,
    ],
    ['a plugin that gives nothing', () => ({ user: plugin({}) }), /neither a token nor/],
    [
      'a plugin that is missing',
      () => ({ user: plugin({}, { command: './absent', installHint: 'Get it.' }) }),
      /not installed.\n {2}Get it/,
    ],
    [
      'a plugin that prints a bare token',
      () => ({ user: plugin({}, { command: '/bin/echo', args: ['hunter2'] }) }),
      /^(?![^]*hunter2).*did not print JSON/,
    ],
    ['an unknown authority', () => ({ cluster: NO_CA }), /Cannot reach.*certificate/],
    ['a certificate for another name', () => ({ cluster: { 'tls-server-name': 'other.test' } }), /does not match/],
    [
      'a certificate for another address, behind a proxy',
      () => ({ cluster: { server: 'https://127.0.0.2', 'proxy-url': `http://${at('proxy')}` } }),
      /does not match/,
    ],
    [
      'a proxy that refuses',
      () => ({ cluster: NAMED, env: { HTTPS_PROXY: `http://me:wrong@${at('proxy')}` } }),
      /through the proxy http:..127.*the proxy answered 407/,
    ],
  ])('%s is refused, as by kubectl', async (_name, setup, message) => {
    await expect(kubectls(setup())).rejects.toThrow(/exited with 1/);
    await expect(ours(setup())).rejects.toThrow(message);
    expect(recorder.seen).not.toHaveProperty('authorization');
  });

  test.each([
    ['no expiry', undefined, 1],
    ['an expiry to come', '2999-01-01T00:00:00Z', 1],
    ['an expiry that has passed', '2001-01-01T00:00:00Z', 2],
  ])('over two batches of requests, a plugin with %s (%s) runs %i times', async (_name, expirationTimestamp, runs) => {
    const { context, env, requests } = prepare({ user: plugin({ token: 'p', expirationTimestamp }) });
    await withTransport(context(), env, async (get) => [await Promise.all([get(), get()]), await get()]);
    expect(requests()).toHaveLength(runs);
  });

  test("a pod uses its ServiceAccount, and reads the token again when it's refused", async () => {
    const folder = scratch({ 'ca.crt': pem['root.crt']!, token: 'revoked' });
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(recorder.ports.https) };
    const seen = await withTransport(podContext(env, folder), env, async (get) => {
      await expect(get()).rejects.toThrow(/401/);
      writeFileSync(join(folder, 'token'), 'rotated');
      return get();
    });
    expect(seen).toEqual(bearer('rotated'));
  });

  test('a server keeps the path in its URL', async () => {
    const { seen } = await ours({ cluster: { server: `https://${at('https')}/k8s/clusters/a/` } });
    expect(seen).toEqual({ ...T, url: '/k8s/clusters/a/version' });
  });

  test.each<[Setup, RegExp]>([
    [{ user: {} }, /Warning: no credentials are sent for context "main"/],
    [
      { user: plugin({}, { command: '/bin/sh', args: ['-c', 'echo Log in first. >&2; exit 3'] }) },
      /Log in first.\n.*status 3/,
    ],
  ])('the command says why it is not signed in (%#)', async (setup, message) => {
    expect((await umbrella(['status'], { env: prepare(setup).env })).stderr).toMatch(message);
  });
});

test('a pod falls back on its ServiceAccount, unless a kubeconfig that was named is missing', () => {
  const env = { HOME: scratch({ empty: '' }), KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
  expect(loadContext([], undefined, env).cluster.server).toBe('https://[::1]:6443');
  expect(loadContext([join(env.HOME, 'empty')], undefined, env)).toEqual(podContext(env));
  expect(() => loadContext([join(env.HOME, 'absent')], undefined, env)).toThrow(/no kubeconfig/);
});

test.each([
  ['api.example.com', 'example.com', false],
  ['example.com', 'EXAMPLE.com:443', false],
  ['api.example.com', '*.example.com', false],
  ['example.com', '*.example.com', true],
  ['example.com', 'a,*', false],
  ['example.com', ',10.0.0.0/8', true],
  ['10.1.2.3', '2.3,10.0.0.0/99', true],
  ['[fd00::1]:6443', 'fd00::/8', false],
  ['[fd00::1]:6443', '[fd00:0::1]:6443', false],
  ['[::1]', '', false],
  ['localhost', '', false],
])('%s with NO_PROXY=%s is proxied: %s', (host, NO_PROXY, proxied) => {
  expect(Boolean(proxyFor({ server: `https://${host}` }, { HTTPS_PROXY: '127.0.0.1:1', NO_PROXY }))).toBe(proxied);
});
