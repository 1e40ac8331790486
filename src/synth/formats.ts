import type { ComponentTemplate } from '../tree/definition';
import type { Finding } from '../core/finding';
import type { Plan } from '../core/plan';
import type { Reviewer } from './output/folder';
import type { Exposure } from './exposure';

/** A file to write: its path below the Plan's folder, with `/` between the parts, and its text. */
export type OutputFile = readonly [path: string, text: string];

/** What a writer knows beyond its Plan. */
export interface WriterContext {
  /** The Plan's folder within the output: empty for a lone stack, and the Plan's name in a fleet. */
  readonly folder: string;
  /** The stack's components with their install-time options left open. */
  readonly templates: () => readonly ComponentTemplate[];
  /** Where the values that the app exposes land. */
  readonly exposure: () => Exposure;
  readonly warn: (finding: Finding) => void;
}

/**
 * Turns a Plan into files. Each is stored as soon as it is produced, so a generator holds only one at a time; a `Map`
 * serves for a small output. Throw an `UmbrellaError` to refuse the Plan, and the old output stays whole.
 */
export type Writer = (plan: Plan, context: WriterContext) => Iterable<OutputFile>;

/** A value of `--format`. */
export interface Format {
  readonly summary: string;
  /** A run loads only the writer that it uses. */
  readonly load: () => Writer;
  /** For a tool that could lose something between two outputs. */
  readonly reviewer?: () => Reviewer;
}

export const FORMATS = {
  yaml: {
    summary: 'flat files whose names sort in apply order',
    load: () => (require('./yaml') as typeof import('./yaml')).writeYaml,
  },
  kustomize: {
    summary: 'the same files as a Kustomize base that keeps their order',
    load: () => (require('./kustomize') as typeof import('./kustomize')).writeKustomize,
  },
  helm: {
    summary: 'charts whose values are the options, and a helmfile that orders them',
    load: () => (require('./helm') as typeof import('./helm')).writeHelm,
  },
  argocd: {
    summary: 'an Application with sync waves, and an ApplicationSet for tenants',
    load: () => (require('./argocd') as typeof import('./argocd')).writeArgoCd,
    reviewer: () => (require('./argocd/review') as typeof import('./argocd/review')).reviewArgoCd,
  },
  flux: {
    summary: 'a Kustomization for each phase, and shards of tenants',
    load: () => (require('./flux') as typeof import('./flux')).writeFlux,
    reviewer: () => (require('./flux/review') as typeof import('./flux/review')).reviewFlux,
  },
  olm: {
    summary: 'one OLM bundle with no dependencies, its catalog, and what installs it',
    load: () => (require('./olm') as typeof import('./olm')).writeOlm,
    reviewer: () => (require('./olm/review') as typeof import('./olm/review')).reviewOlm,
  },
} satisfies Record<string, Format>;

/** What the output is written as. */
export type FormatName = keyof typeof FORMATS;
