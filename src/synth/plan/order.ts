import type { IConstruct } from 'constructs';
import { compare } from '../../core/compare';
import { rankOfKind } from '../../core/kinds';
import type { Manifest } from '../../core/manifest';
import type { Phase } from '../../core/phase';

/** An object on its way to its place. */
export interface Entry {
  readonly construct: IConstruct;
  manifest: Manifest;
  phase: Phase;
  tenant?: string;
  /** Whether a component made it. */
  readonly ours: boolean;
}

/** Each phase's objects together, and in the last each tenant's, after all others. Keeps the order otherwise. */
export function grouped<T extends Entry>(entries: readonly T[]): T[] {
  return entries.toSorted((a, b) => a.phase - b.phase || compare(a.tenant, b.tenant));
}

/** The order where no dependency says otherwise. It does not depend on the order of construction. */
export function sorted<T extends Entry>(entries: readonly T[]): T[] {
  const groups = new Map<string, { entry: T; rank: number }[]>();
  for (const entry of entries) {
    const group = groups.get(entry.tenant ?? '') ?? [];
    groups.set(entry.tenant ?? '', group);
    group.push({ entry, rank: rankOfKind(entry.manifest) });
  }
  return [...groups.keys()]
    .sort()
    .flatMap((tenant) =>
      (groups.get(tenant) ?? [])
        .sort(
          ({ entry: a, rank: rankA }, { entry: b, rank: rankB }) =>
            a.phase - b.phase ||
            rankA - rankB ||
            compare(a.manifest.kind, b.manifest.kind) ||
            compare(a.manifest.metadata.namespace, b.manifest.metadata.namespace) ||
            compare(a.manifest.metadata.name, b.manifest.metadata.name),
        )
        .map(({ entry }) => entry),
    );
}
