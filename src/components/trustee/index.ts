/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging -- the class's static block defines what its interface declares */
import type { Construct } from 'constructs';
import type { BrokeredSecret, SharedOptions, TrusteeTenantOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import type { SubjectLike } from '../../policies';
import { overridableAttributes } from '../../tree/overridable';
import { type Endpoint, endpointOf, type Pods, podsOfOperand } from '../base/attributes';
import { Component } from '../base/component';
import { trusteeTenant } from './definition';
import { accessEntry, appendTo, type SHARED_KEYS } from './entries';
import { HTTPS_ROOT, KBS_PORT, SERVICE, TOKEN_ROOT } from './names';
import { Tenant } from './tenant';

/** An entry of `trustee.tenants`, and the image settings. In a stack those and `trustee.defaults` apply too. */
export interface TrusteeTenantProps extends TrusteeTenantOptions, Pick<SharedOptions, (typeof SHARED_KEYS)[number]> {}

export interface TrusteeTenant {
  /** The key broker's URL inside the cluster, such as `https://kbs-service.acme.svc:8080`. */
  readonly url: string;
  /**
   * The Secret of the root that signs its HTTPS certificate. Undefined when HTTPS is off, or you bring the
   * certificate or its issuer. It holds the root's private key too, so give clients only its `tls.crt`.
   */
  readonly httpsRootSecretName: string | undefined;
  /** The Secret of the root that its attestation tokens are checked against. Undefined when it has none of its own. */
  readonly tokenRootSecretName: string | undefined;
}

/** A Trustee instance in the namespace `name`, with keys, policies, limits and access of its own. */
export class TrusteeTenant extends Component {
  static {
    overridableAttributes<TrusteeTenant>(this, {
      get url(): string {
        return this.endpoints.kbs.url;
      },
      get httpsRootSecretName(): string | undefined {
        return this.#tenant().https.ownIssuer === true ? HTTPS_ROOT : undefined;
      },
      get tokenRootSecretName(): string | undefined {
        const { signer, direct } = this.#tenant();
        return signer.ownIssuer === true && direct === true ? TOKEN_ROOT : undefined;
      },
    });
  }

  constructor(scope: Construct, id: string, props: WithConstructs<TrusteeTenantProps>) {
    super(scope, id, trusteeTenant, props);
  }

  /** The key broker. */
  override get endpoints(): Readonly<Record<'kbs', Endpoint>> {
    const { name, https } = this.#tenant();
    return { kbs: endpointOf(SERVICE, name as string, KBS_PORT, https.used === true) };
  }

  /** Brokers one more Secret, as an entry of `secrets` does. Those of `trustee.defaults` stay. */
  addSecret(secret: WithConstructs<{ secrets: BrokeredSecret }>['secrets']): void {
    appendTo(this, this.resolvedOptions(), ['secrets'], secret, () => this.renderAgain());
  }

  /**
   * Lets a user, group or ServiceAccount see the instance and supply its Secrets, as an entry of `access` does. Those
   * of `trustee.defaults` stay. The key of the admin API is the `admin` option.
   */
  addAdministrator(subject: SubjectLike): void {
    const [list, entry] = accessEntry(this, subject);
    appendTo(this, this.resolvedOptions(), ['access', list], entry, () => this.renderAgain());
  }

  /** @internal */
  protected override pods(): Pods | undefined {
    const operand = this.operand();
    return operand ? podsOfOperand(operand, operand.podLabels) : super.pods();
  }

  #tenant(): Tenant {
    return new Tenant(this.renderContext());
  }
}
