/** Fetches and renders a chart with the user's Helm, which has their repository and registry credentials. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import { displayName } from '../core/manifest';
import { readManifests } from '../readers/manifests';
import { MAX_TEXT_BYTES } from '../readers/text';
import { chartChecksum, type VendorRecord } from './record';
import { chartError, type ChartRequest, isLocalChart } from './request';

type Environment = Readonly<Record<string, string | undefined>>;
type Helm = (args: readonly string[], remedy: string) => string;

/** The oldest that we support. Helm's own default changes with its release, and the rendering would too. */
const KUBE_VERSION = '1.28.0';
const LOOPBACK_REGISTRY = /^oci:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

function helmFor(request: ChartRequest, env: Environment): Helm {
  return (args, remedy) => {
    const options = { env, encoding: 'utf8', maxBuffer: MAX_TEXT_BYTES } as const;
    const { status, stdout, stderr, error } = spawnSync('helm', ['--kubeconfig', devNull, ...args], options);
    if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT') {
      throw chartError(request, 'vendoring it needs Helm, and there is no helm on PATH', 'Install Helm 3 or later.');
    }
    if (status === 0) return stdout;
    const said = (error?.message ?? stderr).replace(/^(WARNING|Use --debug).*$/gm, '').trim();
    throw chartError(request, `helm ${args[0]} failed: ${said.replace(/\n+/g, '\n  ')}`, remedy);
  };
}

/** The path of the chart on this machine. */
function fetchChart(request: ChartRequest, helm: Helm, folder: string): string {
  const { chart, repo, version } = request;
  if (isLocalChart(request)) {
    if (existsSync(chart)) return resolve(chart);
    const remedy = 'Give a folder, an archive, an oci:// reference, or a name with repo and version.';
    throw chartError(request, `there is no file or folder ${chart}`, remedy);
  }
  const namesVersion = repo === undefined && (!chart.startsWith('oci://') || /[:@][^/]+$/.test(chart));
  if (!version && !namesVersion) {
    const message = 'has no version, so it would be another chart on another day';
    throw chartError(request, message, `Set ${request.field}.version.`);
  }
  const flags = [`--destination=${folder}`, ...(repo ? [`--repo=${repo}`] : []), `--version=${version ?? ''}`];
  const remedy = 'Check the address and the version. For a private registry, run `helm registry login` first.';
  try {
    helm(['pull', ...flags, '--', chart], remedy);
  } catch (error) {
    // As container tools do, allow a registry on this machine to have no TLS.
    if (!LOOPBACK_REGISTRY.test(chart)) throw error;
    helm(['pull', ...flags, '--plain-http', '--', chart], remedy);
  }
  return join(folder, readdirSync(folder)[0] as string);
}

/** A second rendering differs when the chart makes up a key, a password or a time. That must not be committed. */
function refuseDifference(request: ChartRequest, first: string, second: string): void {
  const objectsIn = (text: string) =>
    readManifests(text, `${request.chart}, as rendered`).map(({ manifest }) => manifest);
  const objects = objectsIn(first);
  if (objects.length === 0) throw chartError(request, 'renders no object', `Check ${request.field}.values.`);
  if (first === second) return;
  const again = objectsIn(second);
  const unstable = objects.filter((object) => !again.some((other) => isDeepStrictEqual(object, other)));
  if (unstable.length === 0 && objects.length === again.length) return;
  throw chartError(
    request,
    `renders differently each time (${unstable.map(displayName).join(', ')}), as a chart that generates a key or a password does, so nothing was written`,
    `Set ${request.field}.values so that the chart uses an existing Secret, or has cert-manager make its certificate.`,
  );
}

export function renderChart(request: ChartRequest, env: Environment): { text: string; chart: VendorRecord['chart'] } {
  const helm = helmFor(request, env);
  const scratch = mkdtempSync(join(tmpdir(), 'umbrella-vendor-'));
  try {
    const path = fetchChart(request, helm, scratch);
    const about = helm(['show', 'chart', path], 'Name a Helm chart. Plain manifests go under "manifests".');
    const { name, version, appVersion } = parse(about, { schema: 'failsafe' }) as VendorRecord['chart'];
    if (isLocalChart(request) && request.version && request.version.replace(/^v/, '') !== version.replace(/^v/, '')) {
      const remedy = `Remove ${request.field}.version, or name the other chart.`;
      throw chartError(request, `is version ${version}, and not ${request.version}`, remedy);
    }

    const values = join(scratch, 'values.json');
    writeFileSync(values, JSON.stringify(request.values ?? {}));
    const flags = [`--namespace=${request.namespace}`, `--kube-version=${request.kubeVersion ?? KUBE_VERSION}`];
    const render = (): string =>
      helm(
        ['template', request.name, path, ...flags, '--include-crds', '--skip-tests', '--values', values],
        `Check ${request.field}.values and ${request.field}.kubeVersion. A folder that lacks its subcharts needs \`helm dependency build\`.`,
      );
    const text = render();
    refuseDifference(request, text, render());
    return { text, chart: { name, version, appVersion, sha256: chartChecksum(path) } };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
