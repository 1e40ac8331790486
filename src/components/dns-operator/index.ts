import type { Construct } from 'constructs';
import type { DnsOperatorOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { overridableAttributes } from '../../tree/overridable';
import type { Endpoint } from '../base/attributes';
import { Component } from '../base/component';
import { dnsOperator } from './definition';

/** The options of the stack's `dnsOperator` section, and the shared settings. In a stack those default to the stack's. */
export interface DnsOperatorProps extends Omit<DnsOperatorOptions, 'enabled' | keyof SharedOptions>, SharedOptions {}

/** dns-operator with its two CRDs. */
export class DnsOperator extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: WithConstructs<DnsOperatorProps> = {}) {
    super(scope, id, dnsOperator, props);
  }

  /** Its metrics, and Go's profiler. */
  override get endpoints(): Readonly<Record<'metrics' | 'pprof', Endpoint>> {
    return super.endpoints as never;
  }
}
