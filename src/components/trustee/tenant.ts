import type { StackOptions, TenantKeyReference, TrusteeTenantOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { TRUSTEE_OPERATOR_NAMESPACE } from '../trustee-operator/options';
import type { Context } from '../base/context';
import { Objects } from '../base/objects';
import { replicasOf } from '../base/workload';
import { HTTPS_KEY, INSTANCE, TOKEN_KEY, USE_DIRECT } from './names';
import { ownTagOf } from '../base/own-release';

type Flag = v.Val<boolean>;
type PolicyKey = 'resourcePolicy' | 'attestationPolicy';

/** Where one of the two policies comes from. */
export interface PolicyChoice {
  readonly type: v.Val<string>;
  readonly permissive: Flag;
  readonly rego: v.Opt<string>;
  readonly ref: v.Opt<TenantKeyReference>;
}

/** A key pair: whether it is in use, its Secret, and whether cert-manager fills that and under a root of ours. */
export interface KeyChoice {
  readonly used: Flag;
  readonly secret: v.Val<string>;
  readonly issued: Flag;
  readonly ownIssuer: Flag;
}

/** Where the reference values are. */
export interface ReferenceChoice {
  /** Those in the options themselves. */
  readonly inline: v.Opt<Record<string, unknown>>;
  /** The name of the user's ConfigMap. */
  readonly configMap: v.Opt<string>;
  /** Set when one key of it holds them all. */
  readonly key: v.Opt<string>;
}

/** The decisions that several of a tenant's objects follow, each made once. */
export class Tenant {
  readonly options: Settings<TrusteeTenantOptions>;
  readonly stack: Settings<StackOptions>;
  readonly name: v.Val<string>;
  readonly objects: Objects;
  readonly operated: Flag;
  readonly direct: Flag;
  readonly operatorNamespace: v.Val<string>;
  /** Whether it shares the operator's namespace, which is then not ours to label or limit. */
  readonly guest: Flag;
  readonly microservices: Flag;
  readonly trustAuthority: Flag;
  /** Whether the key broker's own container appraises evidence. */
  readonly builtIn: Flag;
  readonly replicas: v.Val<number>;
  readonly resourcePolicy: PolicyChoice;
  readonly attestationPolicy: PolicyChoice;
  readonly referenceValues: ReferenceChoice;
  readonly nvidia: { readonly used: Flag; readonly remote: Flag; readonly defaultPolicy: Flag };
  /** Whether devices have a policy apart from the processor's. */
  readonly devicePolicy: Flag;
  readonly https: KeyChoice;
  readonly signer: KeyChoice;
  readonly secureExecution: Flag;
  readonly admin: Flag;
  readonly redis: Flag;
  readonly postgres: Flag;

  constructor({ options, stack }: Context<TrusteeTenantOptions>) {
    this.options = options;
    this.stack = stack;
    const name = (this.name = options.value('name') as v.Val<string>);
    // Nothing of a tenant depends on Kuadrant's release, but stored values of its chart may state one.
    stack.value('version');
    const version = ownTagOf(stack, 'trusteeVersion');
    const identity = { name: INSTANCE, instance: name, component: 'key-broker', partOf: 'trustee', version };
    this.objects = new Objects(identity, name, options, stack);

    this.operated = v.named('trustee.operated', v.eq(options.value('mode'), 'operator'));
    this.direct = v.not(this.operated);
    this.operatorNamespace = v.orElse(
      options.section('operator').value('namespace'),
      stack.section('trustee').section('operator').fixed('namespace') ?? TRUSTEE_OPERATOR_NAMESPACE,
    );
    this.guest = v.named('trustee.guest', v.and(this.operated, v.eq(name, this.operatorNamespace)));

    const type = options.value('deploymentType');
    this.microservices = v.named('trustee.microservices', v.eq(type, 'MicroservicesDeployment'));
    const apiKey = options.section('intelTrustAuthority').value('apiKeySecretRef');
    this.trustAuthority = v.named('trustee.trustAuthority', v.isSet(apiKey));
    this.builtIn = v.named('trustee.builtIn', v.not(v.or(this.microservices, this.trustAuthority)));
    const spread = v.and(this.direct, stack.value('highAvailability'));
    this.replicas = v.named('trustee.replicas', replicasOf(options, spread));
    this.resourcePolicy = this.#policy('resourcePolicy');
    this.attestationPolicy = this.#policy('attestationPolicy');
    this.referenceValues = this.#referenceValues();

    const nvidia = options.section('nvidia');
    const used = v.isSet(nvidia.value('type'));
    const readyMade = v.orElse(nvidia.value('defaultPolicy'), v.eq(this.attestationPolicy.type, 'Restricted'));
    const defaultPolicy = v.named('trustee.nvidia.defaultPolicy', v.and(used, readyMade));
    this.nvidia = { used, remote: v.eq(nvidia.value('type'), 'Remote'), defaultPolicy };
    this.devicePolicy = v.or(defaultPolicy, given(options.section('attestationPolicy').value('deviceRego')));

    // The operator's Permissive profile uses neither key.
    const keyless = v.and(this.operated, this.resourcePolicy.permissive);
    const plain = v.eq(options.section('https').value('enabled'), false);
    const unsigned = v.or(keyless, this.trustAuthority, options.section('tokenSigner').value('insecure'));
    this.https = this.#key('https', v.not(v.or(keyless, plain)), HTTPS_KEY);
    this.signer = this.#key('tokenSigner', v.not(unsigned), TOKEN_KEY);

    const se = options.section('ibmSE');
    this.secureExecution = v.or(v.isSet(se.value('claimName')), v.isSet(se.value('pvName')));
    const admin = options.section('admin');
    const publicKey = v.unlessEmpty(admin.value('publicKey'));
    this.admin = v.named('trustee.admin', v.or(v.isSet(publicKey), v.isSet(admin.value('publicKeySecretRef'))));
    const store = options.section('sessionStore').value('type');
    this.redis = v.eq(store, 'Redis');
    this.postgres = v.eq(store, 'Postgres');
  }

  #policy(key: PolicyKey): PolicyChoice {
    const policy = this.options.section(key);
    const [rego, ref] = [v.unlessEmpty(policy.value('rego')), policy.value('configMapRef')];
    const implied = v.when(v.or(v.isSet(rego), v.isSet(ref)), 'Custom', 'Restricted');
    const type = v.named(`trustee.${key}.type`, v.orElse(policy.value('type'), implied));
    return { type, permissive: v.eq(type, 'Permissive'), rego, ref };
  }

  /** `configMapRef` is a reference only when it has a name. Otherwise it is a value like any other. */
  #referenceValues(): ReferenceChoice {
    const values = this.options.value('referenceValues');
    const ref = v.get(values, 'configMapRef') as v.Opt<TenantKeyReference>;
    const used = v.isSet(v.get(ref, 'name'));
    if (v.isNever(used)) return { inline: values, configMap: undefined, key: undefined };
    const part = (key: 'name' | 'key'): v.Opt<string> =>
      v.named(
        `trustee.referenceValues.${key}`,
        v.when(v.and(used, v.isSet(v.get(ref, key))), v.text`${v.get(ref, key)}`),
      );
    const others = v.each(v.entries(values), (entry) =>
      v.when(v.not(v.and(used, v.eq(v.get(entry, 'key'), 'configMapRef'))), entry),
    );
    return {
      inline: v.named('trustee.inlineValues', v.fromEntries(others)),
      configMap: part('name'),
      key: part('key'),
    };
  }

  #key(key: 'https' | 'tokenSigner', wanted: Flag, ownSecret: string): KeyChoice {
    const section = this.options.section(key);
    const apart = key === 'https' ? this.options.section(key).value('keySecretRef') : undefined;
    const given = v.orElse(v.get(section.value('secretRef'), 'name'), v.get(apart, 'name'));
    const used = v.named(`trustee.${key}.used`, wanted);
    const issued = v.named(`trustee.${key}.issued`, v.and(used, v.not(v.isSet(given))));
    const ownIssuer = v.and(issued, v.not(v.isSet(section.value('issuerRef'))));
    return { used, secret: v.orElse(given, ownSecret), issued, ownIssuer };
  }
}

/** Whether an option holds anything. */
export const given = (value: unknown): Flag => v.isSet(v.unlessEmpty(value));

export const repeats = (items: v.Val<string[]>): Flag => v.gt(v.count(items), v.count(v.unique(items)));

/** A value for a message, which in a chart is fixed text. */
export const shown = (value: v.Opt<string | number>, otherwise: string): string =>
  value instanceof v.Expr || value === undefined ? otherwise : String(value);

/** A remedy that ends by naming an option which a TrusteeConfig cannot hold. */
export const needsDirect = ({ operated }: Tenant, remedy: string): string =>
  operated === false
    ? remedy
    : `${remedy} ${operated === true ? 'That' : 'With mode: operator, that'} works only if you ${USE_DIRECT}.`;
