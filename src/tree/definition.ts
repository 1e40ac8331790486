import type { Schema } from '../apis/schema';
import type { Phase } from '../core/phase';
import type { ComponentTraits } from '../core/plan';
import type { Condition, Val } from '../values';
import type { OptionUsage } from '../values/settings';

/** A manifest in which any value may be a `Val`. */
export interface Draft {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: Val<string>;
    readonly namespace?: Val<string>;
    readonly labels?: unknown;
    readonly annotations?: unknown;
  };
  readonly [field: string]: unknown;
}

/** One object that a component may emit. */
export interface Part {
  /** Unique in the component and the same for all options, such as `operator-deployment`. It is the construct id. */
  readonly id: string;
  readonly phase: Phase;
  readonly manifest: Draft;
  /** Emitted only when this is true. @default true */
  readonly when?: Val<boolean>;
}

/** What a component comes to for some options. */
export interface Rendering {
  readonly parts: readonly Part[];
  /** Never called for a chart. Only options that the definition lists as varying can be deferred here. */
  readonly describe: () => ComponentDescription;
}

/** What a component tells the Plan. */
export interface ComponentDescription extends ComponentTraits {
  readonly version: string;
  readonly namespace: string;
  readonly tenant?: string;
}

export type TenantsPath = readonly [section: string, list: string];

/** What the chart of the custom resources says of a component. A value may switch it on, so this holds when it is off too. */
export interface HelmTraits {
  /** The kind of the custom resource that configures it, for the chart's description. */
  readonly resourceKind?: string;
  /** A paragraph for the chart's README and the release's notes. */
  readonly note?: string;
}

/** A component rendered with its install-time options left open: what a Helm chart is generated from. */
export interface ComponentTemplate {
  /** The component's name, such as `authorino`. */
  readonly name: string;
  /** The `id` of the Plan's component that it stands for. Absent when the stack has it switched off. */
  readonly component?: string;
  /** Set when it stands for every tenant: the paths of its own options then start at a tenant's entry. */
  readonly perTenant?: {
    /** Where the entries are in the stack's options: a section, and the key of its list. */
    readonly path: TenantsPath;
    /** Of one entry. */
    readonly schema: Schema;
    /** What every entry is merged over. */
    readonly defaults?: object;
    /** By the `id` of a tenant's component: the options that the app's own objects were written for, which its chart fixes. */
    readonly reliedOn?: ReadonlyMap<string, readonly (readonly string[])[]>;
  };
  /** Set on a component that the app constructs: its construct path below the stack. */
  readonly instance?: string;
  /** The name of a chart of its own. @default it is in the stack's charts */
  readonly chart?: string;
  readonly helm?: HelmTraits;
  readonly enabled: Condition;
  readonly parts: readonly Part[];
  readonly usage: OptionUsage;
  /** Throws unless it agrees with plain renderings. That takes several, so only a template that a chart uses is asked. */
  readonly verify?: () => void;
}
