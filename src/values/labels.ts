import type { Val } from './index';

/** Who an object belongs to, as the `app.kubernetes.io/*` labels say it. */
export interface Identity {
  /** The program, such as `authorino-operator`. */
  readonly name: string;
  /** Tells apart two of that program in one namespace. */
  readonly instance: Val<string>;
  /** Its role: `controller` for every operator. */
  readonly component: string;
  readonly partOf: string;
  readonly version?: Val<string>;
}

export type Labels = Readonly<Record<string, Val<string> | undefined>>;

export const MANAGED_BY = 'cdk8s-umbrella';

/** What Services, budgets, policies and monitors select on. No version or user's label ever joins it. */
export function selectorLabels({ name, instance }: Identity): Labels {
  return { 'app.kubernetes.io/name': name, 'app.kubernetes.io/instance': instance };
}

export function standardLabels(identity: Identity): Labels {
  return {
    ...selectorLabels(identity),
    'app.kubernetes.io/component': identity.component,
    'app.kubernetes.io/part-of': identity.partOf,
    'app.kubernetes.io/version': identity.version,
    'app.kubernetes.io/managed-by': MANAGED_BY,
  };
}
