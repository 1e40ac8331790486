import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api } from './control-plane-api';
import { startFakeKubelet } from './control-plane-kubelet';
import { UPSTREAM } from './needs';
import { Daemons, eventually, freePort, run, type RunOptions, type RunResult } from './processes';

export { eventually, run, type RunOptions, type RunResult };

/** For `describeWith`. Add 'upstream' to use `installNeighbours`. */
export const CONTROL_PLANE = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];
export const CONTROL_PLANE_1_29 = ['etcd', 'kube-apiserver-1.29', 'kube-controller-manager-1.29', 'kubectl'];
/** A timeout for the hook that starts one. It takes seconds on an idle machine. */
export const START_TIMEOUT = 900_000;

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export type Neighbour =
  'argo-cd' | 'cert-manager' | 'gateway-api' | 'istio' | 'olm-v0' | 'olm-v1' | 'prometheus-operator';

export interface ControlPlaneOptions {
  /** @default the `kube-apiserver` on PATH */
  readonly version?: '1.29';
  /** Run kube-controller-manager. Turn it off where the API server is the only judge. @default true */
  readonly controllers?: boolean;
  /** Run the fake kubelet. It lives on this process's event loop: use `run`, not `spawnSync`. @default controllers */
  readonly kubelet?: boolean;
  /** Record the metadata of every request, for `auditLog`. @default false */
  readonly audit?: boolean;
  readonly apiServerArgs?: readonly string[];
}

export interface ControlPlane {
  /** The path of an administrator's kubeconfig. The user is called `admin`. */
  readonly kubeconfig: string;
  /** A scratch folder that goes with it. */
  readonly dir: string;
  readonly api: Api;
  /** `request('GET', '/api/v1/pods')` gives `{ status, body, warnings }`, and never throws for a status. */
  readonly request: Api['request'];
  /** Throws when kubectl fails, unless `allowFailure` is set. */
  kubectl(args: readonly string[], options?: RunOptions): Promise<RunResult>;
  /** Runs a program, such as helm, with KUBECONFIG and its caches pointed here. */
  run(program: string, args: readonly string[], options?: RunOptions): Promise<RunResult>;
  /** Creates CRDs, given as objects or YAML documents, and waits until they are served. Existing ones stay. */
  installCrds(crds: readonly (object | string)[]): Promise<void>;
  /** Installs other projects' CRDs. `istio/envoyfilters` takes only those whose name starts so, which is faster. */
  installNeighbours(...neighbours: (Neighbour | `${Neighbour}/${string}`)[]): Promise<void>;
  /** Writes a kubeconfig for an existing ServiceAccount, and returns its path. */
  kubeconfigFor(namespace: string, serviceAccount: string): Promise<string>;
  /** The audit events so far. */
  auditLog(): any[];
  /** Kills the API server and starts it again on the same port and data, once `whileAway` has ended. */
  restartApiServer(whileAway?: () => Promise<void>): Promise<void>;
  stop(): Promise<void>;
}

export function writeKubeconfig(file: string, server: string, ca: string | undefined, user: object): string {
  const trust = ca ? { 'certificate-authority-data': btoa(ca) } : { 'insecure-skip-tls-verify': true };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'local',
    clusters: [{ name: 'local', cluster: { server, ...trust } }],
    users: [{ name: 'local', user }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'local' } }],
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}

function neighbourCrds(neighbour: string): string[] {
  const [folder = '', prefix = ''] = neighbour.split('/');
  const dir = join(UPSTREAM, 'neighbours', folder);
  // The API server reads YAML much faster than we could.
  return readdirSync(dir)
    .flatMap((file) => readFileSync(join(dir, file), 'utf8').split(/^---.*$/m))
    .filter((text) => /^ {2}name: (\S+)/m.exec(text)?.[1]?.startsWith(prefix));
}

async function installCrds(api: Api, crds: readonly (object | string)[]): Promise<void> {
  const names: string[] = [];
  for (const crd of crds) {
    const { status, body } = await eventually('the API server', async () => {
      const answer = await api.request('POST', CRDS, crd, {
        contentType: `application/${typeof crd === 'string' ? 'yaml' : 'json'}`,
      });
      return answer.status < 500 ? answer : undefined;
    });
    if (status !== 201 && status !== 409) throw new Error(`A CRD was refused: ${body.message}`);
    names.push(body.metadata.name ?? body.details.name);
  }
  for (const name of names) {
    const { spec } = (await api.request('GET', `${CRDS}/${name}`)).body;
    const path = `/apis/${spec.group}/${spec.versions.find((version: any) => version.served).name}`;
    await eventually(`${name} to be served`, async () =>
      (await api.request('GET', path)).body.resources.some((resource: any) => resource.name === spec.names.plural),
    );
  }
}

/**
 * A throwaway etcd, API server and controller manager on loopback, with RBAC on. Start it in
 * `beforeAll(..., START_TIMEOUT)` and stop it in `afterAll`.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { controllers = true, kubelet = controllers } = options;
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-control-plane-'));
  const file = (name: string) => join(dir, name);
  const daemons = new Daemons(dir);
  const suffix = options.version ? `-${options.version}` : '';
  const [apiServer, manager] = [`kube-apiserver${suffix}`, `kube-controller-manager${suffix}`];
  const [adminToken, managerToken] = [randomBytes(16).toString('hex'), randomBytes(16).toString('hex')];
  const certificate = file('certs/apiserver.crt');
  let api: Api | undefined;
  let stopKubelet: (() => void) | undefined;
  let [etcd, port] = ['', 0];

  /** A starved API server gives up on its own start-up deadlines, and another test may take a port: so try again. */
  async function launch(program: string, args: () => Promise<string[]>, ready: () => Promise<boolean>) {
    for (let attempt = 0; attempt < 6; attempt++) {
      // Memory is cheaper than the CPU that collecting it takes.
      daemons.start(program, await args(), { GOGC: '300' });
      const deadline = Date.now() + 400_000;
      while (daemons.running(program) && Date.now() < deadline) {
        if (await ready().catch(() => false)) return;
        await sleep(200);
      }
      await daemons.kill(program);
    }
    throw new Error(`${program} did not become ready:\n${daemons.log(program).slice(-3000)}`);
  }

  async function etcdArgs() {
    etcd = `http://127.0.0.1:${await freePort()}`;
    const peer = `http://127.0.0.1:${await freePort()}`;
    return [
      ...[`--data-dir=${mkdtempSync(file('etcd-'))}`, '--unsafe-no-fsync', '--log-level=error'],
      ...[`--listen-client-urls=${etcd}`, `--advertise-client-urls=${etcd}`, `--listen-peer-urls=${peer}`],
      ...[`--initial-advertise-peer-urls=${peer}`, `--initial-cluster=default=${peer}`],
    ];
  }

  const apiServerArgs = () => [
    ...[`--etcd-servers=${etcd}`, '--bind-address=127.0.0.1', `--secure-port=${port}`, `--cert-dir=${file('certs')}`],
    // A loopback address is not a valid Endpoints address, hence no endpoint reconciler.
    ...['--advertise-address=127.0.0.1', '--endpoint-reconciler-type=none', '--service-cluster-ip-range=10.96.0.0/16'],
    ...[`--token-auth-file=${file('tokens.csv')}`, '--authorization-mode=RBAC', '--enable-priority-and-fairness=false'],
    ...[`--service-account-key-file=${file('sa.key')}`, `--service-account-signing-key-file=${file('sa.key')}`],
    ...['--service-account-issuer=https://127.0.0.1', '--request-timeout=5m'],
    ...['--etcd-healthcheck-timeout=30s', '--etcd-readycheck-timeout=30s'],
    ...(options.audit ? [`--audit-policy-file=${file('audit.json')}`, `--audit-log-path=${file('audit.log')}`] : []),
    ...(options.apiServerArgs ?? []),
  ];

  async function apiServerReady() {
    if (api?.server !== `https://127.0.0.1:${port}` || !api.ca.includes('END')) {
      api?.close();
      api = new Api(`https://127.0.0.1:${port}`, readFileSync(certificate, 'utf8'), adminToken);
    }
    const answers = [await api.request('GET', '/readyz'), await api.request('GET', '/api/v1/namespaces/default')];
    return answers.every(({ status }) => status === 200);
  }

  async function stop() {
    stopKubelet?.();
    api?.close();
    await daemons.stop();
  }

  try {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(file('sa.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(
      file('tokens.csv'),
      `${adminToken},admin,1,system:masters\n${managerToken},system:kube-controller-manager,2,system:masters\n`,
    );
    const rules = [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }];
    const policy = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules };
    writeFileSync(file('audit.json'), JSON.stringify(policy));

    await launch('etcd', etcdArgs, async () => (await fetch(`${etcd}/health`)).ok);
    await launch(apiServer, async () => ((port = await freePort()), apiServerArgs()), apiServerReady);
    const admin = api as Api;
    const kubeconfig = writeKubeconfig(file('kubeconfig'), admin.server, admin.ca, { token: adminToken });

    if (controllers) {
      const config = writeKubeconfig(file('manager.kubeconfig'), admin.server, admin.ca, { token: managerToken });
      const args = [
        ...[`--kubeconfig=${config}`, '--bind-address=127.0.0.1', '--secure-port=0', '--leader-elect=false'],
        // No node lifecycle controller, so that a made-up Node needs no heartbeat.
        ...['--controllers=*,-nodelifecycle', `--flex-volume-plugin-dir=${file('flex')}`],
        ...[`--service-account-private-key-file=${file('sa.key')}`, `--root-ca-file=${certificate}`],
        ...['--kube-api-qps=500', '--kube-api-burst=1000'],
      ];
      const account = '/api/v1/namespaces/default/serviceaccounts/default';
      await launch(
        manager,
        async () => args,
        async () => (await admin.request('GET', account)).status === 200,
      );
    }
    if (kubelet) stopKubelet = await startFakeKubelet(admin);

    const env = {
      KUBECONFIG: kubeconfig,
      KUBECACHEDIR: file('cache'),
      ...Object.fromEntries(['CACHE', 'CONFIG', 'DATA'].map((name) => [`HELM_${name}_HOME`, file(`helm-${name}`)])),
    };
    const runHere: ControlPlane['run'] = (program, args, more) =>
      run(program, args, { ...more, env: { ...env, ...more?.env } });
    return {
      kubeconfig,
      dir,
      api: admin,
      request: admin.request,
      run: runHere,
      kubectl: (args, more) => runHere('kubectl', args, more),
      installCrds: (crds) => installCrds(admin, crds),
      installNeighbours: (...neighbours) => installCrds(admin, neighbours.flatMap(neighbourCrds)),
      async kubeconfigFor(namespace, name) {
        const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
        const { status, body } = await admin.request('POST', path, { spec: { expirationSeconds: 86_400 } });
        if (status !== 201) throw new Error(`No token for ${namespace}/${name}: ${body.message}`);
        const user = { token: body.status.token };
        return writeKubeconfig(file(`${namespace}.${name}.kubeconfig`), admin.server, admin.ca, user);
      },
      auditLog() {
        if (!existsSync(file('audit.log'))) throw new Error('Start the control plane with { audit: true }.');
        const lines = readFileSync(file('audit.log'), 'utf8').split('\n');
        return lines.slice(0, -1).map((line) => JSON.parse(line));
      },
      async restartApiServer(whileAway) {
        await daemons.kill(apiServer);
        await whileAway?.();
        await launch(apiServer, async () => apiServerArgs(), apiServerReady);
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
