import type { Check, CheckInput, Subject } from '../core/check';
import { type GroupKind, groupOf, type Manifest } from '../core/manifest';
import type { Plan } from '../core/plan';
import type { BuiltInProblem } from './built-in-check';
import type { KubernetesSchemas } from './kubernetes/types';
import { append, namespaceOf, once } from './lib/fields';

const NONE: readonly Subject[] = Object.freeze([]);

/** Objects of one kind by name, then by namespace. The first of two duplicates stands for both. */
const byName = once((subjects: readonly Subject[]) => {
  const names = new Map<string, Map<string, Subject>>();
  for (const subject of subjects) {
    const { name } = subject.manifest.metadata;
    let namespaces = names.get(name);
    if (!namespaces) names.set(name, (namespaces = new Map()));
    if (!namespaces.has(namespaceOf(subject))) namespaces.set(namespaceOf(subject), subject);
  }
  return names;
});

/** What a run knows besides its objects. */
export interface Surroundings {
  readonly plan?: Plan;
  /** The release of Kuadrant that the objects are for. @default the one that they install, or the stack's */
  readonly version?: string;
  /** The user's own checks. */
  readonly checks?: readonly Check[];
  /** CRDs that lend their schemas, and are not checked themselves. */
  readonly crds?: readonly Manifest[];
  /** The schemas of Kubernetes' own kinds. @default the packaged ones, for the version that the stack names */
  readonly kubernetes?: KubernetesSchemas;
  /** Softens or drops the problems that may come of how the objects were read. */
  readonly review?: (subject: Subject, check: string, problem: BuiltInProblem) => BuiltInProblem | undefined;
  /** The `dependencies.yaml` and `properties.yaml` of OLM bundles, each under `spec` of a stand-in object. */
  readonly bundleFiles?: readonly Subject[];
}

/** The objects of one run. A kind is indexed by name when a check first looks for one. */
export class Inventory implements CheckInput {
  readonly plan?: Plan;
  readonly #groups = new Map<string, Map<string, Subject[]>>();

  constructor(
    readonly objects: readonly Subject[],
    readonly surroundings: Surroundings = {},
  ) {
    this.plan = surroundings.plan;
    const byVersion = new Map<string, Map<string, Subject[]>>();
    for (const subject of objects) {
      const { apiVersion, kind } = subject.manifest;
      let kinds = byVersion.get(apiVersion);
      if (!kinds) {
        kinds = this.#groups.get(groupOf(apiVersion)) ?? new Map<string, Subject[]>();
        this.#groups.set(groupOf(apiVersion), kinds);
        byVersion.set(apiVersion, kinds);
      }
      append(kinds, kind, subject);
    }
  }

  /** Each kind in the input, with its objects. */
  *kinds(): Generator<[GroupKind, readonly Subject[]]> {
    for (const [group, kinds] of this.#groups) {
      for (const [kind, subjects] of kinds) yield [{ group, kind }, subjects];
    }
  }

  ofKind({ group, kind }: GroupKind): readonly Subject[] {
    return this.#groups.get(group)?.get(kind) ?? NONE;
  }

  ofKinds(kinds: readonly GroupKind[]): readonly Subject[] {
    return kinds.flatMap((kind) => this.ofKind(kind));
  }

  find(kind: GroupKind, namespace: string | undefined, name: string): Subject | undefined {
    const namespaces = byName(this.ofKind(kind)).get(name);
    if (!namespaces) return undefined;
    return namespaces.get(namespace ?? '') ?? (namespace ? namespaces.get('') : namespaces.values().next().value);
  }

  /** The objects of that kind and name in every namespace. */
  named(kind: GroupKind, name: string): Iterable<Subject> {
    return byName(this.ofKind(kind)).get(name)?.values() ?? NONE;
  }
}
