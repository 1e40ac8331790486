import type { Construct } from 'constructs';
import type { DNSPolicySpec, DNSRecordSpec } from '../../imports';
import { TypedResource, type TypedResourceProps } from './typed-resource';

/** Props of `DnsPolicy`. */
export type DnsPolicyProps = TypedResourceProps<DNSPolicySpec, 'Gateway'>;

/** Publishes DNS records for the host names of a gateway's listeners. */
export class DnsPolicy extends TypedResource<'DNSPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1', kind: 'DNSPolicy' } as const;

  constructor(scope: Construct, id: string, props: DnsPolicyProps) {
    super(scope, id, props, { ...DnsPolicy.GVK, targets: ['Gateway'] });
  }
}

/** Props of `DnsRecord`. */
export type DnsRecordProps = TypedResourceProps<DNSRecordSpec>;

/** Records that dns-operator keeps in a DNS zone. */
export class DnsRecord extends TypedResource<'DNSRecord'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1alpha1', kind: 'DNSRecord' } as const;

  constructor(scope: Construct, id: string, props: DnsRecordProps) {
    super(scope, id, props, { ...DnsRecord.GVK });
  }
}
