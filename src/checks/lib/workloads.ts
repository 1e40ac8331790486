import type { FieldPath, Subject } from '../../core/check';
import { dig, displayName, groupOf, isRecord } from '../../core/manifest';
import type { Operand } from '../../core/plan';
import type { Inventory } from '../inventory';
import {
  annotationsOf,
  type Fields,
  fields,
  isLive,
  labelsOf,
  namespaceOf,
  once,
  qualified,
  records,
  text,
} from './fields';
import { CSV } from './kinds';
import { type Labelled, LabelIndex } from './label-index';
import { POD_MAKERS, POD_TEMPLATE } from '../../core/kinds';

/** The kinds that a controller makes on behalf of another workload. */
const DEPENDENTS = new Set(['Pod', 'ReplicaSet', 'ReplicationController', 'Job']);

/** A pod or a pod template. */
export interface Pods extends Labelled {
  /** The object that holds it, or for an operand the resource that it is made from. */
  readonly subject?: Subject;
  /** The object at the top of its chain of owners. A Deployment, its ReplicaSets and their pods share one. */
  readonly workload: string;
  /** Absent on an operand, whose pods an operator makes at run time. */
  readonly spec?: Fields;
  readonly operand?: Operand;
}

/** Pods that are written in the input. */
export interface WrittenPods extends Pods {
  readonly subject: Subject;
  readonly spec: Fields;
  readonly template: Fields;
  readonly path: FieldPath;
  /** Whether it is a controller's copy of a template, and not something that a user wrote. */
  readonly derived: boolean;
}

function controllerOf({ manifest }: Subject): Fields | undefined {
  if (!DEPENDENTS.has(manifest.kind)) return undefined;
  return records(manifest.metadata.ownerReferences).find((owner) => owner.controller === true);
}

/** Follows one more step than `controllerOf`: a pod's ReplicaSet or Job has an owner of its own. */
function topOwner(input: Inventory, subject: Subject, owner: Fields): string {
  const namespace = namespaceOf(subject);
  const [kind, name] = [String(owner.kind), String(owner.name)];
  const parent = input.find({ group: groupOf(String(owner.apiVersion)), kind }, namespace, name);
  const top = parent && controllerOf(parent);
  if (top) return `${String(top.kind)} ${qualified(namespace, String(top.name))}`;
  // `kubectl get deployments,pods` leaves the ReplicaSet out, but its name is the Deployment's and a hash.
  const hash = text(labelsOf(subject.manifest)['pod-template-hash']);
  if (!parent && kind === 'ReplicaSet' && hash && name.endsWith(`-${hash}`)) {
    return `Deployment ${qualified(namespace, name.slice(0, -hash.length - 1))}`;
  }
  return `${kind} ${qualified(namespace, name)}`;
}

export const writtenPods = once((input: Inventory): readonly WrittenPods[] => {
  const all: WrittenPods[] = [];
  for (const [kind, path] of POD_MAKERS) {
    for (const subject of input.ofKind(kind)) {
      const template = dig(subject.manifest, ...path);
      if (!isRecord(template)) continue;
      const owner = controllerOf(subject);
      all.push({
        subject,
        workload: owner ? topOwner(input, subject, owner) : displayName(subject.manifest),
        namespace: namespaceOf(subject),
        labels: labelsOf(template),
        spec: fields(template.spec),
        template,
        path,
        derived: owner !== undefined,
      });
    }
  }
  return [...all, ...input.ofKind(CSV).flatMap(bundledPods)];
});

const BUNDLED = ['spec', 'install', 'spec', 'deployments'];

/** The Deployments that OLM makes from a bundle. They land where it is installed, as its other objects do. */
function bundledPods(subject: Subject): WrittenPods[] {
  // On a cluster they exist themselves, and the CSV is copied into every namespace.
  if (isLive(subject)) return [];
  const namespace = namespaceOf(subject) === 'placeholder' ? '' : namespaceOf(subject);
  return records(dig(subject.manifest, ...BUNDLED)).flatMap((deployment, index) => {
    const template = dig(deployment, ...POD_TEMPLATE);
    if (!isRecord(template)) return [];
    const workload = `Deployment ${qualified(namespace, String(deployment.name))}`;
    const [labels, spec, path] = [labelsOf(template), fields(template.spec), [...BUNDLED, index, ...POD_TEMPLATE]];
    return [{ subject, workload, namespace, labels, spec, template, path, derived: false }];
  });
}

const SELECTOR = ['spec', 'selector'];

/** Where a workload's selector is: beside its template. */
export const selectorField = ({ path }: WrittenPods): FieldPath =>
  path.length > POD_TEMPLATE.length ? [...path.slice(0, -1), 'selector'] : SELECTOR;

/** Whether its selector is a plain map, as a Service's is. */
export const hasMapSelector = ({ subject: { manifest } }: WrittenPods): boolean =>
  manifest.kind === 'ReplicationController' || manifest.kind === 'DeploymentConfig';

/** The pods that checks of a pod's own fields read: a derived one only where nothing else stands for its workload. */
export const distinctPods = once((input: Inventory): readonly WrittenPods[] => {
  const all = writtenPods(input);
  if (!all.some((pods) => pods.derived)) return all;
  const seen = new Set(all.filter((pods) => !pods.derived).map((pods) => pods.workload));
  return all.filter((pods) => !pods.derived || (!seen.has(pods.workload) && seen.add(pods.workload)));
});

export const operandPods = once((input: Inventory): readonly Pods[] =>
  (input.plan?.components ?? []).flatMap(({ operands = [] }) =>
    operands.map((operand) => ({
      subject: input.find(operand.owner, operand.namespace, operand.owner.name),
      workload: `Deployment ${qualified(operand.namespace, operand.name)}`,
      namespace: operand.namespace,
      labels: operand.podLabels,
      operand,
    })),
  ),
);

/** `helm template` prints a chart's test pods, which carry the chart's labels and are not installed. */
function isHelmTest(subject: Subject): boolean {
  return /^\s*test(-success|-failure)?\s*$/.test(text(annotationsOf(subject)['helm.sh/hook']) ?? '');
}

export const podIndex = once(
  (input: Inventory) =>
    new LabelIndex<Pods>([...writtenPods(input).filter((pods) => !isHelmTest(pods.subject)), ...operandPods(input)]),
);

export const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;

/** Visits every container of a pod spec. */
export function eachContainer(spec: Fields, visit: (container: Fields, list: string, index: number) => void): void {
  for (const list of CONTAINER_LISTS) {
    if (spec[list]) records(spec[list]).forEach((container, index) => visit(container, list, index));
  }
}

export function portNamesOf(spec: Fields): unknown[] {
  const names: unknown[] = [];
  eachContainer(spec, ({ ports }) => names.push(...records(ports).map(({ name }) => name)));
  return names;
}
