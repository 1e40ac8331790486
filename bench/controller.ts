/**
 * The controller's time to undo a drift, and its memory and API requests at rest.
 * Usage: npm run build && npx tsx bench/controller.ts [TENANTS...]
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Installation } from '../test/controller/support';
import { type ControlPlane, eventually, startControlPlane } from '../test/support/control-plane';
import { outputOf } from './measure';

const [DRIFTS, REST, LONGEST_INSTALL] = [10, 60_000, 3_600_000];
const MAIN = join(__dirname, '../lib/src/cli/main.js');

const NEIGHBOURS = [
  'cert-manager',
  'gateway-api',
  ...(['wasmplugins', 'envoyfilters', 'peerauthentications'] as const).map((name) => `istio/${name}` as const),
] as const;

const ready = {
  conditions: [
    { type: 'Ready', status: 'True', reason: 'Ready', message: '', lastTransitionTime: '2026-01-01T00:00:00Z' },
  ],
};
const rolledOut = ({ replicas = 1 }) => ({
  replicas,
  updatedReplicas: replicas,
  readyReplicas: replicas,
  availableReplicas: replicas,
});
const HEALTHY = [
  ['apps/v1', 'deployments', rolledOut],
  ['operator.authorino.kuadrant.io/v1beta1', 'authorinos', () => ready],
  ['limitador.kuadrant.io/v1alpha1', 'limitadors', () => ready],
  ['kuadrant.io/v1beta1', 'kuadrants', () => ready],
] as const;

/** Reports each new object healthy, until the control plane stops. Real pods would measure it, and not the controller. */
function reportHealth({ api }: ControlPlane): void {
  for (const [version, plural, statusOf] of HEALTHY) {
    api.watch(`/apis/${version}/${plural}`, (type, { metadata, spec = {} }) => {
      const path = `/apis/${version}/namespaces/${metadata.namespace}/${plural}/${metadata.name}/status`;
      const status = { ...statusOf(spec), observedGeneration: metadata.generation };
      if (type === 'ADDED')
        void eventually(path, async () => (await api.request('PATCH', path, { status })).status < 500);
    });
  }
}

/** Seconds from deleting a tenant's Service until it is there again. */
async function undoTime({ request }: ControlPlane, tenant: string): Promise<number> {
  const path = `/api/v1/namespaces/${tenant}/services/kbs-service`;
  const start = performance.now();
  if ((await request('DELETE', path)).status !== 200) throw new Error(`${path} could not be deleted.`);
  while ((await request('GET', path)).status !== 200) await sleep(20);
  return (performance.now() - start) / 1000;
}

async function measure(size: number): Promise<object> {
  const cp = await startControlPlane({ controllers: false, audit: true });
  reportHealth(cp);
  await cp.installNeighbours(...NEIGHBOURS);
  const stacks = await Installation.on(cp);
  const child = spawn(process.execPath, [MAIN, 'controller', '--kubeconfig', stacks.kubeconfig], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let termsLost = 0;
  createInterface(child.stderr).on('line', (line) => {
    if (line.includes('has stopped leading')) termsLost++;
    if (process.env.UMBRELLA_DEBUG) console.error(line);
  });
  const exited = once(child, 'exit');
  try {
    const names = Array.from({ length: size }, (_, index) => `tenant-${index}`);
    const started = Date.now();
    await stacks.set({ trustee: { tenants: names.map((name) => ({ name })) } });
    await stacks.reaches('Reconciled', 'kuadrant', LONGEST_INSTALL);
    const install = (Date.now() - started) / 1000;

    await sleep(REST / 4);
    const since = Date.now();
    await sleep(REST);
    const requests = stacks.requests(since).filter(({ stage }) => stage === 'ResponseComplete');
    const leases = requests.filter(({ objectRef }) => objectRef?.resource === 'leases').length;
    const memory = Number(outputOf('ps', '-o', 'rss=', '-p', String(child.pid))) / 1024;

    const times: number[] = [];
    for (let drift = 0; drift < DRIFTS; drift++) {
      times.push(await undoTime(cp, names[Math.floor((drift * size) / DRIFTS)] as string));
      await sleep(2000);
    }
    times.sort((a, b) => a - b);
    return {
      tenants: size,
      'install (s)': Math.round(install),
      'undo, median (s)': times[DRIFTS / 2]?.toFixed(2),
      'undo, slowest (s)': times.at(-1)?.toFixed(2),
      'memory (MiB)': Math.round(memory),
      'Lease requests a minute': leases,
      'other requests a minute': requests.length - leases,
      'times it lost the Lease': termsLost,
      load: loadavg()[0]?.toFixed(1),
    };
  } finally {
    child.kill();
    await exited;
    await cp.stop();
  }
}

async function main(sizes: readonly number[]): Promise<void> {
  console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
  for (const size of sizes) console.log(await measure(size));
}

void main(process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1, 1000]);
