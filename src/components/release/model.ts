import { type Finding, OptionsError } from '../../core/finding';
import { podSpecPath } from '../../core/kinds';
import { dig, isRecord, type Manifest, type StringMap } from '../../core/manifest';
import type { Child, Program } from './programs';

export type Fields = Readonly<Record<string, unknown>>;

/** One operator as a release has it. */
export interface ReleasedOperator {
  readonly program: Program;
  readonly deployment: Manifest;
  readonly crds: readonly Manifest[];
  /** All else that is its own. */
  readonly objects: readonly Manifest[];
}

export interface UpstreamRelease {
  /** In Kuadrant's own numbers, such as `1.6.0`. */
  readonly version: string;
  /** The namespace that its objects were written for, if they name one. */
  readonly namespace?: string;
  /** kuadrant-operator comes first. */
  readonly operators: readonly ReleasedOperator[];
  /** Set when kuadrant-operator deploys other operators itself. */
  readonly controlPlane?: { readonly children: readonly Child[]; readonly deploysPortal: boolean };
  /** What the user should know of how it was read. */
  readonly notes: readonly Note[];
}

export type Note = Required<Pick<Finding, 'message' | 'remedy'>>;

export function releaseError(message: string, remedy: string, field = 'release'): OptionsError {
  return new OptionsError([{ check: 'options', severity: 'error', location: {}, field, message, remedy }]);
}

export function mapsAt(value: unknown, ...path: string[]): Fields[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found.filter(isRecord) : [];
}

export function labelsAt(value: unknown, ...path: string[]): StringMap {
  return (dig(value, ...path) ?? {}) as StringMap;
}

/** Undefined for an object that makes no pods. */
export function podLabelsOf(manifest: Manifest): StringMap | undefined {
  const path = podSpecPath(manifest);
  return path && labelsAt(manifest, ...path.slice(0, -1), 'metadata', 'labels');
}

/** The container that runs the operator, where a sidecar may come first. */
export function managerOf(deployment: Manifest): Fields {
  const containers = mapsAt(deployment, 'spec', 'template', 'spec', 'containers');
  return containers.find(({ name }) => name === 'manager') ?? containers[0] ?? {};
}

/** The plain value of one of an operator's variables. */
export function variableOf(deployment: Manifest, name: string): string | undefined {
  return mapsAt(managerOf(deployment), 'env').find((entry) => entry.name === name)?.value as string | undefined;
}

export function tagOfImage(image: unknown): string | undefined {
  return /:([\w][\w.-]*)$/.exec(String(image).replace(/@.*/, ''))?.[1];
}
