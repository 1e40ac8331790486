import type { Finding } from './finding';

/** An object by name. It has no namespace when its kind has none. */
export interface NamedObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** A list in a resource's `spec` that the server reads from a ConfigMap. */
export interface StandInFile {
  /** The list's name in the `spec`. */
  readonly field: string;
  /** The ConfigMap's name. */
  readonly configMap: string;
  /** The file's key in the ConfigMap. */
  readonly key: string;
  /** The fields of an item that list CEL expressions. The server refuses the whole file if one does not parse. */
  readonly expressions: readonly string[];
  /** The fields of an item for which it refuses the whole file if they are negative. */
  readonly counts: readonly string[];
  /** The JSON page of a pod, and its field that counts the files refused since the last one that was accepted. */
  readonly report: { readonly port: number; readonly path: string; readonly refusals: string };
}

/**
 * The part of an absent operator's job that `umbrella controller` does. The stack runs the server itself, but another
 * program still writes the operator's resource and waits for its status.
 */
export interface StandIn {
  /** The absent operator. Its name is also that of its field manager and of its OLM package. */
  readonly operator: { readonly name: string; readonly deployment: string };
  /** The resource, whose `Ready` condition follows the server's pods. What is named below is in its namespace. */
  readonly resource: NamedObject;
  /** The server's Deployment. */
  readonly deployment: string;
  /** The option that chose this, such as `limitador.mode`. */
  readonly option: string;
  /** All that the operator may make for the resource. These change hands when the operator comes or goes. */
  readonly made: readonly NamedObject[];
  /** The finalizer that the operator leaves on the resource. */
  readonly finalizer?: string;
  /** What the server has to be told of the resource. */
  readonly file?: StandInFile;
  /** How long a pod must go on serving after it has left the Service. @default it can end at once */
  readonly drainSeconds?: number;
  /** The path of a field in the resource's `spec` with which the server can run only one pod at a time. */
  readonly singlePod?: readonly string[];
  /** The Service whose host goes into `status.service`, with the numbers of the ports that are named. */
  readonly service?: { readonly name: string; readonly ports: readonly string[] };
  /** Whether the resource has `status.observedGeneration`. @default false */
  readonly observesGeneration?: boolean;
}

/** The field manager of the server's file. */
export const STAND_IN_MANAGER = 'umbrella-stand-in';
/** The reason for which a resource is not Ready while its list, or a part of it, cannot be written to the server's file. */
export const FILE_NOT_WRITTEN = 'ConfigurationNotWritten';
/** The reason for which a resource is not Ready while a pod says that it has refused that file. */
export const FILE_REFUSED = 'ConfigurationRefused';

/** Why a stack with this stand-in cannot be installed by anything but the controller. */
export function needsController({ option, operator, resource }: StandIn): Omit<Finding, 'check' | 'location'> {
  return {
    severity: 'error',
    field: option,
    message: `direct mode under kuadrant-operator works only in a stack that umbrella controller runs, since that does the job of ${operator.name} for the ${resource.kind} resource. Installed in this way, policies would not be enforced`,
    remedy: `Install the output of umbrella synth --format controller, or set ${option} to operator and remove the options that need direct mode.`,
  };
}
