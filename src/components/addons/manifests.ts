/** What is changed in an add-on's manifests, so that applying them again changes nothing and every tool keeps its data. */
import { holdsData, isDisposable, missingKeepMarkers } from '../../core/keep';
import { dig, isCrd, isRecord, type Manifest, type StringMap } from '../../core/manifest';
import { ADDON_LABEL, isJob, runsOnlyAtInstall } from '../../core/stages';
import { sha256 } from '../../core/sha256';
import { standardLabels } from '../../values/labels';
import type { Stepped } from './steps';

/** On the pod of a hook Job that runs at each upgrade: a hash of the add-on, so that the Job changes with it. */
const REVISION_ANNOTATION = 'cdk8s-umbrella/addon-revision';
const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';
const LABEL_VALUE = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
/** The kinds, besides pods' templates, that a chart's selectors choose among. */
const SELECTABLE = ['Pod', 'Service', 'Namespace', 'ClusterRole'];

type Fields = Readonly<Record<string, unknown>>;

/** The keys that occur in any selector, whatever its form. */
function selectedKeys(value: unknown, inSelector: boolean, found: Set<string>): Set<string> {
  if (typeof value !== 'object' || value === null) return found;
  for (const [key, child] of Object.entries(value)) {
    if (inSelector) found.add(key === 'key' ? String(child) : key);
    selectedKeys(child, inSelector || /selectors?$/i.test(key), found);
  }
  return found;
}

/** The labels of an add-on's objects. Those that they have win. */
export interface AddonLabels {
  readonly all: StringMap;
  /** Without the keys that its selectors read, so that each goes on selecting exactly what it did. */
  readonly unselected: StringMap;
}

export function labelsOf(name: string, version: string | undefined, manifests: readonly Manifest[]): AddonLabels {
  const shown = LABEL_VALUE.test(version ?? '') ? version : undefined;
  const standard = standardLabels({ name, instance: name, component: 'addon', partOf: name, version: shown });
  const all = { ...standard, [ADDON_LABEL]: name } as StringMap;
  const selected = selectedKeys(
    manifests.filter((manifest) => !isCrd(manifest)),
    false,
    new Set(),
  );
  return { all, unselected: Object.fromEntries(Object.entries(all).filter(([key]) => !selected.has(key))) };
}

/** A copy without the field at a path, if it holds nothing. `*` stands for each item of a list. */
function withoutBlank(value: unknown, [key = '', ...rest]: readonly string[]): unknown {
  if (key === '*') return Array.isArray(value) ? value.map((item) => withoutBlank(item, rest)) : value;
  if (!isRecord(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: field, ...others } = value;
  if (rest.length > 0) return { ...others, [key]: withoutBlank(field, rest) };
  // The second is a line break in base64, which generators write where the field may not be empty.
  return field === '' || field === 'Cg==' || (Array.isArray(field) && field.length === 0) ? others : value;
}

/** Placeholders that a controller or a hook fills in, and that each later apply would empty again. */
function withoutPlaceholders({ status: _, ...manifest }: Manifest): Manifest {
  const paths = [
    ['webhooks', '*', 'clientConfig', 'caBundle'],
    ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'],
    ...(manifest.kind === 'APIService' ? [['spec', 'caBundle']] : []),
    ...(manifest.aggregationRule ? [['rules']] : []),
  ];
  return paths.reduce(withoutBlank, manifest) as Manifest;
}

/** A Job that deleted itself would be made and run again by whatever keeps the cluster at these manifests. */
function asLastingJob(job: Manifest, revision: string | undefined): Manifest {
  const { ttlSecondsAfterFinished: _, ...spec } = (job.spec ?? {}) as Fields;
  if (!revision) return { ...job, spec };
  const metadata = dig(spec, 'template', 'metadata') as { annotations?: StringMap } | undefined;
  const annotations = { ...metadata?.annotations, [REVISION_ANNOTATION]: revision };
  return {
    ...job,
    spec: { ...spec, template: { ...(spec.template as Fields), metadata: { ...metadata, annotations } } },
  };
}

/** @param keepCrds the stack's `crds.keep`. */
export function prepared(objects: readonly Stepped[], labels: AddonLabels, keepCrds: boolean): Stepped[] {
  let hash: string | undefined;
  const revision = (): string =>
    (hash ??= sha256(JSON.stringify(objects.map(({ manifest }) => manifest))).slice(0, 16));
  return objects.map((object) => {
    const reruns = object.hook !== undefined && !runsOnlyAtInstall(object);
    const plain = withoutPlaceholders(object.manifest);
    const manifest = isJob(plain) ? asLastingJob(plain, reruns ? revision() : undefined) : plain;
    const ours = SELECTABLE.includes(manifest.kind) ? labels.unselected : labels.all;
    const { [MANAGED_BY_LABEL]: manager } = ours;
    const keeps = holdsData(manifest) && !isDisposable(manifest) && (keepCrds || !isCrd(manifest));
    const metadata = {
      ...manifest.metadata,
      // The chart says Helm, which does not install it.
      labels: { ...ours, ...manifest.metadata.labels, ...(manager && { [MANAGED_BY_LABEL]: manager }) },
      annotations: { ...manifest.metadata.annotations, ...(keeps && missingKeepMarkers(manifest)) },
    };
    return { ...object, manifest: { ...manifest, metadata } };
  });
}
