import type { Construct } from 'constructs';
import type { TLSPolicySpec } from '../../imports';
import { TypedResource, type TypedResourceProps } from './typed-resource';

/** Props of `TlsPolicy`. */
export type TlsPolicyProps = TypedResourceProps<TLSPolicySpec, 'Gateway'>;

/** Has cert-manager fill the certificate Secrets of a gateway's listeners. */
export class TlsPolicy extends TypedResource<'TLSPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1', kind: 'TLSPolicy' } as const;

  constructor(scope: Construct, id: string, props: TlsPolicyProps) {
    super(scope, id, props, { ...TlsPolicy.GVK, targets: ['Gateway'] });
  }
}
