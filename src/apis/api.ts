import { type Earlier, object, type Schema, string } from './schema';

/** A column of `kubectl get`. */
export interface Column {
  readonly name: string;
  readonly type: 'string' | 'boolean' | 'integer' | 'date';
  readonly jsonPath: string;
  readonly description?: string;
  /** Above 0, the column shows only with `-o wide`. */
  readonly priority?: number;
}

/** One version of an API. Each has the status subresource. */
export interface ApiVersion {
  readonly name: string;
  readonly schema: Schema;
  readonly columns?: readonly Column[];
  /** Marks the version as deprecated, with the warning that clients print. */
  readonly deprecationWarning?: string;
  /** No longer served. It stays in the CRD because a cluster may still list it as stored. */
  readonly retired?: boolean;
  /** How it differed in earlier releases of Kuadrant. The schema tells its own differences. */
  readonly before?: Earlier<Pick<ApiVersion, 'columns' | 'retired'>>;
}

/** A namespaced custom resource: what its CRD and its types are generated from. */
export interface Api {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly shortNames?: readonly string[];
  /** Labels on the CRD that other programs read. */
  readonly labels?: Readonly<Record<string, string>>;
  /** The release of Kuadrant that brought it, if an older one is built in. */
  readonly addedIn?: string;
  /** Objects are stored in the first version that is not retired today. */
  readonly versions: readonly ApiVersion[];
  /** Set when `spec.targetRef` refers to an object of Gateway API: the kind that it means when it names none. */
  readonly target?: 'Gateway' | 'HTTPRoute';
}

/** Declares a `spec.targetRef`, which the checks, the graph and the GitOps writers then follow. */
export function targeting(target: Api['target'], ...apis: Api[]): Api[] {
  return apis.map((api) => ({ ...api, target }));
}

/** The schema of a whole object, given its `spec` and `status`. */
export function resource(description: string, fields: Record<string, Schema>, more?: Schema): Schema {
  const header = {
    apiVersion: string('The API group and version.'),
    kind: string('The kind of the object.'),
    metadata: { type: 'object' },
  } as const;
  return object(description, { ...header, ...fields }, more);
}

export const ageColumn: Column = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/** A column that shows the status of one condition. */
export function conditionColumn(type: string, more?: Partial<Column>): Column {
  return { name: type, type: 'string', jsonPath: `.status.conditions[?(@.type=="${type}")].status`, ...more };
}
