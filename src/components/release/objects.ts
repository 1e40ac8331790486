/** A release's objects besides its operators' Deployments, including those of kinds that we have never seen. */
import type { StackOptions } from '../../../imports/options';
import { holdsData, KEEP_ANNOTATIONS } from '../../core/keep';
import { isClusterScoped, phaseOfKind, podSpecPath } from '../../core/kinds';
import { dig, groupOf, type Manifest } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { Draft, Part } from '../../tree/definition';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { namespaceOf, pullSecretsOf } from '../base/context';
import { withPullSettings } from './deployment';
import { localized, ownLabels } from './localize';
import { type Fields, labelsAt, mapsAt, type UpstreamRelease, type ReleasedOperator } from './model';
import { keptKeysOf, podLabelsWith, withKept } from './selected-labels';
import { narrowedSelectorOf, selectorOf } from './selectors';

/** What a release's objects are placed by: the built-in operator's parts. */
export interface Placing {
  readonly release: UpstreamRelease;
  readonly operator: ReleasedOperator;
  readonly stack: Settings<StackOptions>;
  /** The operator's ServiceAccount, which has the labels and annotations that all its objects get. */
  readonly model: Part;
  /** The phase of the operator's Deployment. */
  readonly phase: Phase;
}

function isNamespaced(manifest: Manifest, { operators }: UpstreamRelease): boolean {
  const group = groupOf(manifest.apiVersion);
  const crd = operators
    .flatMap(({ crds }) => crds)
    .find(({ spec }) => dig(spec, 'group') === group && dig(spec, 'names', 'kind') === manifest.kind);
  // An OLM bundle may hold these, and states the namespace of nothing.
  if (group === 'console.openshift.io') return false;
  return crd ? dig(crd, 'spec', 'scope') !== 'Cluster' : !isClusterScoped(manifest);
}

function put(root: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  return key === undefined ? value : { ...(root as Fields), [key]: put(dig(root, key), rest, value) };
}

/** A workload that is no operator of ours. It keeps its own security settings, and takes no operator's options. */
function workloadBody(found: Manifest, body: Fields, { release, stack }: Placing): Fields {
  const path = podSpecPath(found) as string[];
  const selector = dig(found, 'spec', 'selector', 'matchLabels') ? selectorOf(found, release) : undefined;
  const result = put(body, path, withPullSettings(dig(body, ...path) as Fields, stack, pullSecretsOf(stack)));
  return (selector ? put(result, ['spec', 'selector', 'matchLabels'], selector) : result) as Fields;
}

function bodyOf(found: Manifest, body: Fields, placing: Placing): Fields {
  const { release, operator, stack } = placing;
  if (podSpecPath(found)) return workloadBody(found, body, placing);
  if (Array.isArray(body.subjects)) {
    const inStack = (subject: Fields): Fields =>
      subject.kind === 'ServiceAccount' ? { namespace: namespaceOf(stack), ...subject } : subject;
    return { ...body, subjects: mapsAt(body, 'subjects').map(inStack) };
  }
  const selector = narrowedSelectorOf(found, operator.deployment, release);
  return selector ? (put(body, ['spec', 'selector'], selector) as Fields) : body;
}

/** @param twin the built-in part of the same kind and name, whose id and additions it takes. */
export function objectPart(found: Manifest, twin: Part | undefined, placing: Placing): Part {
  const { release, operator, stack, model } = placing;
  const { metadata, status: _, ...body } = localized(found, release, stack);
  const ours = (twin ?? model).manifest.metadata;
  // Upstream puts `app` on every object, and nothing selects a role or an account by it.
  const { app, ...others } = ownLabels(found.metadata.labels);
  const merged = v.merge(ours.labels as object, others, twin && found.kind !== 'Service' ? undefined : { app });
  const podPath = podSpecPath(found);
  const labels = podPath
    ? merged
    : withKept(merged, labelsAt(found, 'metadata', 'labels'), keptKeysOf(found, operator, release));
  const namespace = metadata.namespace ?? namespaceOf(stack);
  const annotations = v.merge(
    holdsData(found) ? KEEP_ANNOTATIONS : undefined,
    metadata.annotations,
    ours.annotations as object,
  );
  const secrets = twin?.manifest.imagePullSecrets as object[] | undefined;
  const manifest = {
    ...bodyOf(found, body, placing),
    ...(secrets && { imagePullSecrets: v.unlessEmpty(v.override(mapsAt(found, 'imagePullSecrets'), secrets)) }),
    metadata: {
      ...metadata,
      namespace: isNamespaced(found, release) ? namespace : undefined,
      labels,
      annotations: v.unlessEmpty(annotations),
    },
  };
  // A bare Pod's labels are its own metadata's.
  const labelled = podPath
    ? put(
        manifest,
        [...podPath.slice(0, -1), 'metadata', 'labels'],
        podLabelsWith(model.manifest.metadata.labels as object, found, operator, release),
      )
    : manifest;
  const byKind = phaseOfKind(found);
  const { name, namespace: written = release.namespace } = found.metadata;
  const elsewhere = written === release.namespace ? [] : [written];
  return {
    id: twin?.id ?? ['release', found.kind.toLowerCase(), ...elsewhere, name.replace(/[^\w.-]/g, '-')].join('-'),
    phase: byKind === Phase.WORKLOADS ? placing.phase : byKind,
    when: model.when,
    manifest: labelled as Draft,
  };
}

/** @param model a built-in CRD of the same component, for its labels, keep markers and switch. */
export function crdPart(found: Manifest, model: Part, release: UpstreamRelease, stack: Settings<StackOptions>): Part {
  const { apiVersion, kind, metadata, spec } = found;
  const ours = model.manifest.metadata;
  const { conversion } = localized({ conversion: dig(spec, 'conversion') }, release, stack);
  const annotations = v.merge(localized(metadata.annotations, release, stack), ours.annotations as object);
  return {
    ...model,
    id: `crd-${metadata.name}`,
    manifest: {
      apiVersion,
      kind,
      metadata: {
        name: metadata.name,
        labels: v.merge(ours.labels as object, { ...ownLabels(metadata.labels), app: undefined }),
        annotations: v.unlessEmpty(annotations),
      },
      spec: conversion ? { ...(spec as Fields), conversion } : spec,
    },
  };
}
