import type { Construct } from 'constructs';
import type { KbsConfigSpec, TrusteeConfigSpec } from '../../../imports';
import { TypedResource, type TypedResourceProps } from '../../policies/typed-resource';

const API_VERSION = 'confidentialcontainers.org/v1alpha1';

/** Props of `KbsConfig`. */
export type KbsConfigProps = TypedResourceProps<KbsConfigSpec>;

/** A key broker that trustee-operator runs from your own configuration, in the operator's namespace. */
export class KbsConfig extends TypedResource<'KbsConfig'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'KbsConfig' } as const;

  constructor(scope: Construct, id: string, props: KbsConfigProps) {
    super(scope, id, props, { ...KbsConfig.GVK });
  }
}

/** Props of `TrusteeConfig`. */
export type TrusteeConfigProps = TypedResourceProps<TrusteeConfigSpec>;

/** A key broker that trustee-operator configures from a profile, in the operator's namespace. */
export class TrusteeConfig extends TypedResource<'TrusteeConfig'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'TrusteeConfig' } as const;

  constructor(scope: Construct, id: string, props: TrusteeConfigProps) {
    super(scope, id, props, { ...TrusteeConfig.GVK });
  }
}
