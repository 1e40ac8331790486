import type { Reviewer } from './output/folder';
import type { Writer } from './writer';

/** A value of `--format`. */
export interface Format {
  readonly summary: string;
  /** A run loads only the writer that it uses, and does so once for all its stacks. */
  readonly load: () => Writer;
  /** For a tool that could lose something between two outputs. */
  readonly reviewer?: () => Reviewer;
  /** Whether its output is run by the controller, which a Plan with stand-ins needs. @default false */
  readonly resident?: boolean;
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
    load: () => (require('./helm') as typeof import('./helm')).helmWriter(),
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
  controller: {
    summary: 'a controller that runs the stack in the cluster, its Dockerfile and its OLM bundle',
    load: () => (require('./controller') as typeof import('./controller')).writeController,
    resident: true,
  },
} satisfies Record<FormatName, Format>;

// Spelled out, since `keyof typeof FORMATS` would draw the writers' private types into the public API.
/** What the output is written as. */
export type FormatName = 'yaml' | 'kustomize' | 'helm' | 'argocd' | 'flux' | 'olm' | 'controller';
