import type { Schema } from '../../apis/schema';
import type { Phase } from '../../core/phase';
import type { OptionRule } from '../../values/settings';
import type { TenantsPath } from '../../tree/definition';
import type { Option } from './options';
import { fingerprintOf } from './template/keys';

/** One object of a chart, with its install-time options left open. */
export interface ChartObject {
  /** Below `templates/`, without the extension. */
  readonly file: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly phase: Phase;
  readonly manifest: unknown;
  readonly when: unknown;
  /** Set on a component's objects, and not on the user's. */
  readonly ours?: boolean;
  /** The chart that its component asks for. */
  readonly chart?: string;
  /** Set on an entry of `extraObjects`, which is made from the values and has no file. */
  readonly inValues?: boolean;
}

const objectKeys = new WeakMap<ChartObject, string>();

/** Equal for objects that are alike, also where they come from two renderings. */
export function keyOfObject(object: ChartObject): string {
  let key = objectKeys.get(object);
  if (key === undefined) {
    const { manifest, when, ...place } = object;
    objectKeys.set(object, (key = [fingerprintOf(manifest), fingerprintOf(when), JSON.stringify(place)].join(' ')));
  }
  return key;
}

/** Which entries of `extraObjects` a chart makes: those that are needed early or the rest, or those of some phases. */
export type ExtraShare = { readonly early: boolean } | { readonly phases: readonly Phase[] };

/** What the charts that take one values file have in common. */
export interface Values {
  readonly schema: Schema;
  /** What `values.yaml` holds. */
  readonly given: Readonly<Record<string, unknown>>;
  readonly options: Option;
  /** Where `given` lists tenants, if it does. Each is a release of its own, so the chart neither records nor compares them. */
  readonly tenants?: TenantsPath;
  readonly rules: readonly OptionRule[];
}

/** Words that a tenant's chart has in place of names while it is compiled, so that all such charts compile alike. */
export interface Blanks {
  /** The name of the plain tenant chart. */
  readonly family: string;
  /** Stands for the chart's name. It is as long as `family`, since the layout of templates depends on that. */
  readonly chart: string;
  /** The text that takes the place of each word, `chart` among them. The words have only letters. */
  readonly filling: Readonly<Record<string, string>>;
}

export interface Chart {
  readonly name: string;
  readonly blanks?: Blanks;
  readonly description: string;
  readonly version: string;
  readonly appVersion: string;
  /** What follows `helm upgrade --install` in its README. */
  readonly install: string;
  /** Whether its objects go to the namespace of its release. */
  readonly followsRelease?: boolean;
  /** Whether its custom resources must be created in the order of their phases. */
  readonly ordered?: boolean;
  readonly values: Values;
  readonly objects: readonly ChartObject[];
  readonly extraShare?: ExtraShare;
  /** Paragraphs for its README and NOTES. */
  readonly notes: readonly string[];
}

export const MAX_RELEASE_NAME = 53;

/** One entry of `helmfile.yaml`. */
export interface HelmRelease<C extends { readonly name: string } = Chart> {
  readonly name: string;
  readonly chart: C;
  readonly namespace: string;
  /** Whether Helm is to make that namespace. @default as for the stack's */
  readonly createNamespace?: boolean;
  readonly needs: readonly { readonly name: string; readonly namespace: string }[];
  /** The add-on that it is a part of. */
  readonly addon?: string;
  /** Whether later releases need its pods to be ready. */
  readonly wait: boolean;
  /** The CRDs that it is there to bring, by name. */
  readonly crds?: readonly string[];
  /** A values file of its own. */
  readonly values?: { readonly path: string; readonly content: { readonly name: string } };
}
