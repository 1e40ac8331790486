import type { StackOptions } from '../../imports/options';
import type { Check } from './check';
import type { ControlPlaneTraits } from './control-plane';
import type { Finding, Location } from './finding';
import type { GroupKind, Manifest, StringMap } from './manifest';
import type { Phase } from './phase';
import type { StandIn } from './stand-in';

/** One stack as plain data. Checks, writers and cluster commands see nothing else. */
export interface Plan {
  /** The stack's construct id, which names its folder in a fleet. */
  readonly name: string;
  /** The namespace of the stack's operators. */
  readonly namespace: string;
  /** The Kuadrant release. */
  readonly version: string;
  /** In apply order: by phase. The add-ons open the first phase, one after another, and the tenants close the last. */
  readonly objects: readonly PlanObject[];
  readonly components: readonly PlanComponent[];
  /** The stack's options as given, normalized, with no defaults filled in. They can also be read by a computed key. */
  readonly options: StackOptions & Readonly<Record<string, unknown>>;
  /** Warnings about the options. Checks add their own findings. */
  readonly warnings: readonly Finding[];
  /** Files and folders that the stack is read from and that hold nothing. They are never a reason to delete. */
  readonly emptyInputs?: readonly string[];
  /** Where its images' digests come from. Absent without a `KuadrantStack`. */
  readonly imageLock?: {
    /** Absent when the option `imageDigests` is set. */
    readonly file?: string;
    /** By image. Absent when there is no such file. */
    readonly digests?: StringMap;
    /** Whether an option asks for it. It must then exist, and other stacks may share it. */
    readonly named: boolean;
  };
  /** The user's own checks, from `addCheck`. */
  readonly checks?: readonly Check[];
}

/** An object and its place in the Plan. */
export interface PlanObject {
  readonly manifest: Manifest;
  readonly phase: Phase;
  /** The construct's path, and for an included manifest its file and line. */
  readonly location: Location;
  /** The `id` of the component that made it. Absent on the user's own objects. */
  readonly component?: string;
  /** Which of that component's parts it is, such as `operator-deployment`. */
  readonly part?: string;
  /** Set on a component's object that the user wrote or patched. */
  readonly edited?: boolean;
  /** The tenant whose namespace it is or lives in. */
  readonly tenant?: string;
  /** What it refers to that is declared to be made elsewhere. */
  readonly external?: readonly ExternalReference[];
  /** Set on what is applied with an add-on: its own objects, and those of the user's that it needs. */
  readonly addon?: AddonPlace;
  /** Set on an add-on's object that its chart has as a Helm hook. */
  readonly hook?: HelmHook;
}

/** Where among the add-ons an object is applied. */
export interface AddonPlace {
  readonly name: string;
  /** Such as `50-main`. Steps sort in apply order, and each is healthy before the next begins. */
  readonly step: string;
}

/** What a chart says of a hook. The Plan's order does the hook's job, so the manifest has none of its annotations. */
export interface HelmHook {
  /** Such as `pre-install`. */
  readonly events: readonly string[];
  /** The `helm.sh/hook*` annotations, as the chart wrote them. */
  readonly annotations: StringMap;
}

/** What an add-on is made from, and where it stands. */
export interface AddonTraits {
  /** Its place among the add-ons of its cluster, from 0. */
  readonly position: number;
  /** Absent on one that is made from manifests. */
  readonly chart?: { readonly name: string; readonly version: string; readonly appVersion?: string };
}

/** An object that is not in the Plan, on purpose. */
export interface ExternalReference extends GroupKind {
  readonly name: string;
  /** @default the namespace of the object that refers to it */
  readonly namespace?: string;
}

/** What a component declares of itself, so that nothing after the Plan has to know it by name. */
export interface ComponentTraits {
  /** Every image that it or its operator can run, with pod images first. */
  readonly images?: readonly string[];
  /** Those of `images` that `containerRegistry` has moved, each as `target`, with where it is published. */
  readonly mirroredImages?: readonly { readonly source: string; readonly target: string }[];
  /** Workloads that its operator creates at run time. */
  readonly operands?: readonly Operand[];
  /** How to tell that the custom resources it serves are healthy. */
  readonly health?: readonly HealthRule[];
  /** Fields that a running operator writes, and that the output must not fight over. */
  readonly foreignFields?: readonly ForeignFields[];
  /** APIs that must be in the cluster, from the stack or from elsewhere. */
  readonly requires?: readonly Requirement[];
  /** CRDs, by name, that its controller looks for only once, at start. */
  readonly detectsAtStart?: readonly string[];
  /** The names of the CRDs that it defines, also when `crds.enabled` is off. */
  readonly crds?: readonly string[];
  /** The OLM package that installs the same operator upstream. */
  readonly olmPackage?: string;
  /** Its Deployments, by name, whose selector differs from upstream's. */
  readonly reselected?: readonly string[];
  /** TLS Secrets, in its namespace, whose key must be on one curve, such as `P-256`. */
  readonly signingKeys?: readonly { readonly secret: string; readonly curve: string }[];
  /** Environment variables of its Deployments that `apply` and `migrate` must not drop unasked. */
  readonly safeguards?: readonly Safeguard[];
  /**
   * A kind of its own of which only the oldest resource in a cluster counts. That resource makes others, and cannot be
   * renamed without deleting them. `nameOption` is the option that names it.
   */
  readonly singleton?: GroupKind & { readonly nameOption: string };
  /** The label on the resources that its operator generates with no owner. They are not a user's data. */
  readonly generatedLabel?: string;
  /** CRDs that show a rival install which it cannot run beside. `reason` is said of the CRD. */
  readonly conflicts?: readonly { readonly crd: string; readonly reason: string; readonly remedy: string }[];
  /** What happens to a running cluster when it moves from one line of Kuadrant to another, besides changes of CRDs. */
  readonly upgradeNotes?: readonly UpgradeNote[];
  /** Set on an operator that deploys other operators itself. */
  readonly controlPlane?: ControlPlaneTraits;
  /** Set on a server whose operator is absent, and has its job done by the controller. */
  readonly standIn?: StandIn;
  /** Set on an add-on: someone else's chart or manifests. */
  readonly addon?: AddonTraits;
}

/** Something that happens on the way from an earlier line of Kuadrant to a later one. */
export interface UpgradeNote {
  /** The first line that has the change, such as `1.5`. */
  readonly into: string;
  /** What happens, in whole sentences. */
  readonly message: string;
  readonly remedy: string;
  /** The objects that it happens to. A cluster that has none of them is not told. */
  readonly affects?: { readonly crd: string; readonly labelSelector?: string };
  /** What happens on the way back, in whole sentences. */
  readonly undoing?: string;
}

/** An environment variable whose loss leaves something less protected. */
export interface Safeguard {
  readonly variable: string;
  /** The option that sets it: the component's section of the stack file, then the keys within that. */
  readonly option: readonly string[];
  /** Whether it holds names with commas, each of which counts. @default false */
  readonly list?: boolean;
  /** Values that protect no more than leaving it unset does. */
  readonly harmless: readonly string[];
  /** What happens without it, as a clause. */
  readonly risk: string;
}

/** A component in the Plan. */
export interface PlanComponent extends ComponentTraits {
  /** Unique in the Plan: the construct's path. */
  readonly id: string;
  /** What it is, such as `authorino` or `trustee-tenant`. */
  readonly name: string;
  /** The upstream version that it runs. */
  readonly version: string;
  readonly namespace: string;
  /** Set on a tenant: its name. */
  readonly tenant?: string;
  /** Its own options, normalized, with no defaults filled in. */
  readonly options: Readonly<Record<string, unknown>>;
}

/** A Deployment that an operator creates. Its pods carry only upstream's labels. */
export interface Operand {
  readonly name: string;
  readonly namespace: string;
  readonly podLabels: StringMap;
  /** The custom resource, in the same namespace, that it is made from. */
  readonly owner: GroupKind & { readonly name: string };
  /** Whether its pods pass Pod Security `restricted`. */
  readonly restricted: boolean;
  /** Services that the operator makes for it. Their labels are the pods', unless given. */
  readonly services?: readonly {
    readonly name: string;
    readonly ports: readonly number[];
    readonly labels?: StringMap;
  }[];
  /** A PersistentVolumeClaim that is collected with the owner. */
  readonly claim?: string;
}

/** A custom resource is healthy when each of these conditions is True, or False for a tolerated reason. */
export interface HealthRule extends GroupKind {
  /** The served version, such as `v1`. */
  readonly version: string;
  readonly conditions: readonly HealthCondition[];
  /** For a kind with no conditions: a field of `status` that is true once it is healthy. */
  readonly readyField?: string;
}

/** One entry of `status.conditions` that a health rule reads. */
export interface HealthCondition {
  readonly type: string;
  /** Reasons for False that count as healthy, such as `Overridden`. */
  readonly tolerated?: readonly string[];
  /** Reasons for False that waiting will not mend. Any other reason means still in progress. */
  readonly failed?: readonly string[];
}

/** Fields of one object that belong to another writer. */
export interface ForeignFields extends GroupKind {
  readonly name: string;
  readonly namespace: string;
  /** JSON pointers, such as `/spec/limits`. */
  readonly pointers: readonly string[];
  /** The writer, as its field manager is named. */
  readonly manager: string;
}

/** An API that a component needs, or can use. */
export interface Requirement {
  /** What it is called, such as `Gateway API`. */
  readonly name: string;
  /** It is met when every CRD, by name, of any one of these lists exists. */
  readonly anyOf: readonly (readonly string[])[];
  /** What is lost without it. Absent when the component cannot work at all. */
  readonly optionalFor?: string;
  readonly remedy: string;
}
