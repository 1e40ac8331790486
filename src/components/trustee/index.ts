import type { Construct } from 'constructs';
import type { SharedOptions, TrusteeTenantOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { trusteeTenant } from './definition';
import type { SHARED_KEYS } from './entries';

/** An entry of `trustee.tenants`, and the image settings. In a stack those and `trustee.defaults` apply too. */
export type TrusteeTenantProps = WithConstructs<
  TrusteeTenantOptions & Pick<SharedOptions, (typeof SHARED_KEYS)[number]>
>;

/** A Trustee instance in the namespace `name`, with keys, policies, limits and access of its own. */
export class TrusteeTenant extends Component {
  constructor(scope: Construct, id: string, props: TrusteeTenantProps) {
    super(scope, id, trusteeTenant, props);
  }
}
