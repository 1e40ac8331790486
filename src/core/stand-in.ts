import type { Finding } from './finding';

/** An object by name. It has no namespace when its kind has none. */
export interface NamedObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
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
  /** A list in the resource's `spec` that the server reads from a ConfigMap, and the field manager that writes it. */
  readonly file?: { readonly field: string; readonly writer: string; readonly configMap: string; readonly key: string };
  /** The Service whose host goes into `status.service`, with the numbers of the ports that are named. */
  readonly service?: { readonly name: string; readonly ports: readonly string[] };
  /** Whether the resource has `status.observedGeneration`. @default false */
  readonly observesGeneration?: boolean;
}

/** The field manager of the server's file. */
export const STAND_IN_MANAGER = 'umbrella-stand-in';
/** The reason for which a resource is not Ready while its list cannot be written to the server's file. */
export const FILE_NOT_WRITTEN = 'ConfigurationNotWritten';

/** Why a stack with this stand-in cannot be installed by anything but the controller. */
export function needsController({ option, operator, resource }: StandIn): Omit<Finding, 'check' | 'location'> {
  return {
    severity: 'error',
    field: option,
    message: `direct mode under kuadrant-operator works only in a stack that umbrella controller runs, since that does the job of ${operator.name} for the ${resource.kind} resource. Installed in this way, policies would not be enforced`,
    remedy: `Install the output of umbrella synth --format controller, or set ${option} to operator and remove the options that need direct mode.`,
  };
}
