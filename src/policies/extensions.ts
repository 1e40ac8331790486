import type { Construct } from 'constructs';
import type { OIDCPolicySpec, PlanPolicySpec, TelemetryPolicySpec } from '../../imports';
import { TypedResource, type TypedResourceProps } from './typed-resource';

const API_VERSION = 'extensions.kuadrant.io/v1alpha1';

/** Props of `OidcPolicy`. */
export type OidcPolicyProps = TypedResourceProps<OIDCPolicySpec, 'Gateway' | 'HTTPRoute'>;

/** Sends a browser through OpenID Connect's authorization code flow. */
export class OidcPolicy extends TypedResource<'OIDCPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'OIDCPolicy' } as const;

  constructor(scope: Construct, id: string, props: OidcPolicyProps) {
    super(scope, id, props, { ...OidcPolicy.GVK, targets: ['Gateway', 'HTTPRoute'] });
  }
}

/** Props of `PlanPolicy`. */
export type PlanPolicyProps = TypedResourceProps<PlanPolicySpec, 'Gateway' | 'HTTPRoute' | 'GRPCRoute'>;

/** Sorts authenticated callers into plans, each with its own rate limits. */
export class PlanPolicy extends TypedResource<'PlanPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'PlanPolicy' } as const;

  constructor(scope: Construct, id: string, props: PlanPolicyProps) {
    super(scope, id, props, { ...PlanPolicy.GVK, targets: ['Gateway', 'HTTPRoute', 'GRPCRoute'] });
  }
}

/** Props of `TelemetryPolicy`. */
export type TelemetryPolicyProps = TypedResourceProps<TelemetryPolicySpec, 'Gateway'>;

/** Adds labels to the rate limit metrics of a gateway's traffic. */
export class TelemetryPolicy extends TypedResource<'TelemetryPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'TelemetryPolicy' } as const;

  constructor(scope: Construct, id: string, props: TelemetryPolicyProps) {
    super(scope, id, props, { ...TelemetryPolicy.GVK, targets: ['Gateway'] });
  }
}
