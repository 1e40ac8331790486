import type { Construct } from 'constructs';
import type { KbsConfigSpec, TrusteeConfigSpec } from '../../../imports';
import { TypedResource, type TypedResourceProps } from '../../policies/typed-resource';

const API_VERSION = 'confidentialcontainers.org/v1alpha1';

/** Props of `KbsConfig`. */
export type KbsConfigProps = TypedResourceProps<KbsConfigSpec>;

/** A key broker that trustee-operator runs from your own configuration, in the operator's namespace. */
export class KbsConfig extends TypedResource<'KbsConfig'> {
  constructor(scope: Construct, id: string, props: KbsConfigProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'KbsConfig' });
  }
}

/** Props of `TrusteeConfig`. */
export type TrusteeConfigProps = TypedResourceProps<TrusteeConfigSpec>;

/** A key broker that trustee-operator configures from a profile, in the operator's namespace. */
export class TrusteeConfig extends TypedResource<'TrusteeConfig'> {
  constructor(scope: Construct, id: string, props: TrusteeConfigProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'TrusteeConfig' });
  }
}
