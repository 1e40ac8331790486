import { ApiObject, type Duration, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { fieldName, type UmbrellaError } from '../core/finding';
import { dig, isPlain } from '../core/manifest';
import type { ExternalReference } from '../core/plan';
import { durationIn, HOLDERS, holdsName, isDuration, kindIn } from '../options/constructs';
import { Refusal } from '../options/scalars';
import { currentOf, isToken } from '../values/token';
import { type KubernetesObject, Reference, referenceTo } from './reference';
import type { PendingConstruct } from './pending-construct';

/** How one kind of resource refers to others. */
export interface Linking {
  /** The kinds that its `targetRef` takes. */
  readonly targets?: readonly string[];
  /** Its `targetRef` has no `sectionName`. */
  readonly wholeTarget?: boolean;
  /** The fields, besides Gateway API's, that can name another namespace. */
  readonly reaches?: readonly string[];
  /** Its Secrets are read from Kuadrant's namespace, and not from its own. */
  readonly secretsWithKuadrant?: boolean;
}

type Path = readonly (string | number)[];

const KINDS_BY_FIELD = new Map<string, readonly string[]>([
  ['parentRefs', ['Gateway']],
  ['backendRef', ['Service']],
  ['backendRefs', ['Service']],
  ['issuerRef', ['Issuer', 'ClusterIssuer']],
  ['apiProductRef', ['APIProduct']],
  ['apiKeyRef', ['APIKey']],
  ['apiKeyRequestRef', ['APIKeyRequest']],
]);

const GATEWAY_API_FIELDS = ['parentRefs', 'backendRef', 'backendRefs', 'certificateRefs'];

const fieldOf = (path: Path): string => String(path.findLast((key) => typeof key === 'string'));

export function isLinkable(value: unknown): value is KubernetesObject | Reference {
  return value instanceof Reference || Construct.isConstruct(value);
}

export function toReference(object: KubernetesObject | Reference): Reference {
  return object instanceof Reference ? object : referenceTo(object);
}

/** The port of a Service that has only one. It is read late, since cdk8s-plus can bind ports at any time. */
function onlyPort(service: Construct & KubernetesObject, path: Path): unknown {
  return Lazy.any({
    produce: () => {
      const declared = dig(ApiObject.of(service).toJson(), 'spec', 'ports');
      const ports = [...new Set((Array.isArray(declared) ? declared : []).map((entry) => dig(entry, 'port')))];
      if (ports.length === 1) return ports[0];
      const has = ports.length === 0 ? 'no port' : `the ports ${ports.join(', ')}`;
      throw new Error(`${fieldName(path)}: Service ${service.name} has ${has}. Name one, as in { service, port: 80 }.`);
    },
  });
}

/** Replaces the objects in one spec with the plain references that upstream's API takes. */
export class Linker {
  /** The objects met on the way that are made elsewhere. */
  readonly external: ExternalReference[] = [];

  constructor(
    private readonly pending: PendingConstruct,
    private readonly kind: string,
    private readonly namespace: string | undefined,
    private readonly linking: Linking,
  ) {}

  link(value: unknown, path: Path): unknown {
    if (isLinkable(value)) return this.plainReference(value, {}, path);
    if (Array.isArray(value)) return value.map((item, index) => this.link(item, [...path, index]));
    if (isDuration(value)) return this.plainDuration(value, path);
    // A token or another class's instance is left for serialization to deal with.
    if (!isPlain(value)) return value;

    const holder = [...HOLDERS, 'service'].find((key) => isLinkable(value[key]));
    const fields = Object.fromEntries(
      Object.entries(value).flatMap(([key, field]) =>
        key === holder ? [] : [[key, this.link(field, [...path, key])]],
      ),
    );
    return holder ? this.plainReference(value[holder] as KubernetesObject, fields, path) : fields;
  }

  private plainDuration(duration: Duration, path: Path): string | number {
    const plain = durationIn(fieldOf(path), duration);
    if (plain instanceof Refusal) throw this.error(path, `${plain.message}.`, plain.remedy ?? '');
    return plain;
  }

  private plainReference(object: KubernetesObject | Reference, beside: Record<string, unknown>, path: Path): unknown {
    const field = fieldOf(path);
    const reference = toReference(object);
    const { apiGroup: group, kind, name, sectionName } = reference;
    this.checkKind(reference, field, path);
    const namespace = this.namespaceToWrite(reference, field, path);
    if (reference.external)
      this.external.push(currentOf({ group, kind, name, namespace: reference.namespace ?? this.home(kind) }));

    if (holdsName(field)) return name;
    const plain = { ...beside, name, namespace, sectionName };
    if (field === 'targetRef' || field === 'issuerRef') return { ...plain, group, kind };
    if (kind !== 'Service' || beside.port !== undefined) return plain;
    return { ...plain, port: onlyPort(object as Construct & KubernetesObject, path) };
  }

  private checkKind({ kind, name, sectionName }: Reference, field: string, path: Path): void {
    const named = kindIn(field);
    const kinds = field === 'targetRef' ? this.linking.targets : named ? [named] : KINDS_BY_FIELD.get(field);
    const given = kind ? `${kind} ${currentOf(name)}` : 'a construct that is not one Kubernetes object';
    if (!kinds) throw this.error(path, `this field takes plain data, and was given ${given}.`, 'Write the value out.');
    if (!kinds.includes(kind)) {
      throw this.error(
        path,
        `${this.kind} cannot refer to ${given} here.`,
        `Give an object of the kind ${kinds.join(' or ')}.`,
      );
    }
    if (sectionName && field !== 'parentRefs' && (field !== 'targetRef' || this.linking.wholeTarget)) {
      throw this.error(path, `${this.kind} cannot refer to one section of ${given}.`, `Give the whole ${kind}.`);
    }
  }

  /** Where an object of this kind is looked for, if that is known. */
  private home(kind: string): string | undefined {
    return kind === 'Secret' && this.linking.secretsWithKuadrant ? this.pending.stackNamespace : this.namespace;
  }

  private namespaceToWrite({ kind, name, namespace }: Reference, field: string, path: Path): string | undefined {
    const home = this.home(kind);
    // This one reference has no default namespace.
    if (field === 'apiKeyRef') return namespace ?? home;
    if (namespace === undefined || namespace === home || kind === 'ClusterIssuer') return undefined;
    if (GATEWAY_API_FIELDS.includes(field) || this.linking.reaches?.includes(field)) return namespace;
    if (home === undefined) return undefined;
    if (isToken(namespace) || isToken(home)) {
      const cause = `a chart's values could put ${kind} ${currentOf(name)} in a namespace that this ${this.kind} cannot reach.`;
      throw this.error(path, cause, 'Use the same exposed value for both namespaces, or for neither.');
    }

    const cause = `${kind} ${currentOf(name)} is in the namespace ${namespace}`;
    if (kind === 'Secret' && this.linking.secretsWithKuadrant) {
      throw this.error(
        path,
        `${cause}, and Authorino reads a policy's Secrets from Kuadrant's.`,
        `Put the Secret in ${home}.`,
      );
    }
    const remedy = `Set metadata.namespace to ${namespace}, or move the ${kind}.`;
    throw this.error(path, `${cause}, and this ${this.kind} reaches only its own, ${home}.`, remedy);
  }

  private error(path: Path, cause: string, remedy: string): UmbrellaError {
    return this.pending.error(fieldName(path), cause, remedy);
  }
}
