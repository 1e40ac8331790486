/** The real cert-manager, in a pod that reaches nothing but the API server. */
import { openssl, type TlsSecret } from '../../components/trustee/issuer';
import type { ControlPlane } from '../../support/control-plane';
import { eventually } from '../../support/processes';
import { applyAll } from './node';
import { type Pod, startPod } from './pod';

export const CERT_MANAGER_PROGRAMS = ['cert-manager-controller', 'cert-manager-webhook'];
export const METRICS_PORT = 9402;

const NAME = 'cert-manager';
const WEBHOOK_PORT = 10250;
const metadata = { name: NAME, namespace: NAME };

const CONTAINERS = [
  {
    name: 'controller',
    command: ['/usr/local/bin/controller', '--leader-elect=false', `--metrics-listen-address=:${METRICS_PORT}`],
  },
  {
    name: 'webhook',
    command: [
      ...['/usr/local/bin/webhook', `--secure-port=${WEBHOOK_PORT}`, '--metrics-listen-address=0'],
      ...['--tls-cert-file=/tls/tls.crt', '--tls-private-key-file=/tls/tls.key'],
    ],
    volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
    readinessProbe: { httpGet: { path: '/healthz', port: 6080 } },
  },
];

function webhook(kind: string, url: string, certificate: string, operations: string[], resource: string) {
  const rule = { apiGroups: ['cert-manager.io'], apiVersions: ['v1'], operations, resources: [resource] };
  const fixed = { name: 'webhook.cert-manager.io', admissionReviewVersions: ['v1'], sideEffects: 'None' };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${kind}WebhookConfiguration`,
    metadata: { name: NAME },
    webhooks: [{ ...fixed, timeoutSeconds: 30, rules: [rule], clientConfig: { url, caBundle: btoa(certificate) } }],
  };
}

/** Its account is a cluster administrator. It returns once the webhook refuses what only the webhook can. */
export async function startCertManager(cluster: ControlPlane): Promise<Pod> {
  await cluster.installNeighbours('cert-manager');
  await cluster.kubectl(['create', 'namespace', NAME]);
  await cluster.kubectl(['create', 'serviceaccount', NAME, '--namespace', NAME]);
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    NAME,
    '--clusterrole=cluster-admin',
    `--serviceaccount=${NAME}:${NAME}`,
  ]);

  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=webhook -keyout - -addext';
  const pair = openssl([...request.split(' '), 'subjectAltName=IP:127.0.0.1'], {});
  const [key, certificate] = pair.split(/(?=-----BEGIN CERTIFICATE)/) as [string, string];
  const volumes = [{ name: 'tls', secret: { secretName: NAME } }];
  const pod = await startPod({
    cluster,
    deployment: {
      metadata,
      spec: { template: { spec: { serviceAccountName: NAME, containers: CONTAINERS, volumes } } },
    },
    objects: [{ kind: 'Secret', metadata, stringData: { 'tls.key': key, 'tls.crt': certificate } }],
    images: Object.fromEntries(
      CONTAINERS.map(({ name, command }) => [name, { files: { [command[0]!]: `${NAME}-${name}` } }]),
    ),
  });
  try {
    await pod.ready();
    const url = `https://127.0.0.1:${await pod.port(WEBHOOK_PORT)}`;
    await applyAll(cluster, [
      webhook('Mutating', `${url}/mutate`, certificate, ['CREATE'], 'certificaterequests'),
      webhook('Validating', `${url}/validate`, certificate, ['CREATE', 'UPDATE'], '*/*'),
    ]);
    const empty = { apiVersion: 'cert-manager.io/v1', kind: 'Issuer', metadata, spec: {} };
    await eventually('the webhook', async () => {
      const { body } = await cluster.request(
        'POST',
        `/apis/cert-manager.io/v1/namespaces/${NAME}/issuers?dryRun=All`,
        empty,
      );
      return /webhook.* denied the request/.test(body.message);
    });
    return pod;
  } catch (error) {
    await pod.stop();
    throw error;
  }
}

/** The Secrets that cert-manager has filled in one namespace, in the form that the stand-in gives them. */
export class IssuedSecrets {
  readonly secrets = new Map<string, TlsSecret>();

  constructor(
    private readonly cluster: ControlPlane,
    private readonly namespace: string,
  ) {}

  get(name: string): TlsSecret['stringData'] {
    return this.secrets.get(name)!.stringData;
  }

  private path(name = ''): string {
    return `/apis/cert-manager.io/v1/namespaces/${this.namespace}/certificates/${name}`;
  }

  /** Waits until every Certificate is ready, and reads their Secrets. */
  async read(): Promise<this> {
    const certificates: any[] = await eventually('every Certificate to be issued', async () => {
      const { items } = (await this.cluster.request('GET', this.path())).body;
      const states = items.map(({ status }: any) =>
        status?.conditions?.map((it: any) => `${it.type}=${it.status}`).join(),
      );
      if (states.every((state: string) => state === 'Ready=True')) return items;
      throw new Error(JSON.stringify(items.map(({ status }: any) => status)));
    });
    for (const name of certificates.map(({ spec }) => spec.secretName)) {
      const { data } = (await this.cluster.request('GET', `/api/v1/namespaces/${this.namespace}/secrets/${name}`)).body;
      const stringData: any = Object.fromEntries(Object.entries<string>(data).map(([key, text]) => [key, atob(text)]));
      this.secrets.set(name, { kind: 'Secret', metadata: { name }, stringData });
    }
    return this;
  }

  /** Sets the condition that cert-manager sets itself at the time of renewal, as `cmctl renew` does. */
  async renew(name: string): Promise<void> {
    const before = this.get(name)['tls.crt'];
    await eventually(`${name} to be marked for renewal`, async () => {
      const { body } = await this.cluster.request('GET', this.path(name));
      const lastTransitionTime = new Date().toISOString();
      body.status.conditions.push({ type: 'Issuing', status: 'True', reason: 'ManuallyTriggered', lastTransitionTime });
      return (await this.cluster.request('PUT', `${this.path(name)}/status`, body)).status === 200;
    });
    await eventually(`${name} to be renewed`, async () => (await this.read()).get(name)['tls.crt'] !== before);
  }
}
