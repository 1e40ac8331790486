import type { GroupKind, StringMap } from './manifest';

/** What an operator declares when it deploys other operators itself, and takes over those that it finds. */
export interface ControlPlaneTraits {
  /** The cluster-scoped resource that the operator creates, and that is healthy once the others run. */
  readonly resource: { readonly apiVersion: string; readonly kind: string; readonly name: string };
  /** The field manager that it applies as. */
  readonly manager: string;
  /** The namespaced kinds whose CRDs it applies, each with the name of its CRD. */
  readonly apis: readonly (GroupKind & { readonly crd: string })[];
  /** It applies objects of these kinds, in its own namespace or in none, whose names start with one of `namePrefixes`. */
  readonly kinds: readonly string[];
  readonly namePrefixes: readonly string[];
  readonly deployments: readonly {
    readonly name: string;
    /** The selector that it applies, where an earlier stack had another. */
    readonly selector?: StringMap;
    /** A ConfigMap of settings that the Deployment's pods read only when they start. */
    readonly configMap?: string;
  }[];
}
