import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { AddonOptions, StackOptions, TrusteeTenantOptions } from '../../../imports/options';
import { fieldName, type Finding, OptionsError, UmbrellaError } from '../../core/finding';
import { phaseOfKind } from '../../core/kinds';
import { mark, markLazily } from '../../tree/marks';
import { Phase } from '../../core/phase';
import { annotatedPhase } from '../../core/phase-annotation';
import type { Plan } from '../../core/plan';
import type { Subject } from '../../core/check';
import { DEFAULT_VERSION } from '../../core/releases';
import { Resource, type ResourceProps } from '../../tree/resource';
import type { WithConstructs } from '../../options/constructs';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { stackSchema } from './schema';
import { Addon } from '../addons';
import type { Authorino } from '../authorino';
import { addCluster, isAttached } from '../base/cluster';
import { Component } from '../base/component';
import { manifestsAt } from '../base/files';
import { namespaceManifest } from '../base/namespace';
import { pinNetworkPolicies } from '../base/peers';
import { validated } from '../base/resolved-options';
import { refuseInStockApp } from '../base/stand-in';
import { warnInStockApp } from '../base/warnings';
import type { DnsOperator } from '../dns-operator';
import type { KuadrantOperator } from '../kuadrant-operator';
import type { Limitador } from '../limitador';
import type { McpGateway } from '../mcp-gateway';
import { TrusteeTenant } from '../trustee';
import type { TrusteeOperator } from '../trustee-operator';
import { checkCount, tenantOptions } from '../trustee/entries';
import { trusteeTenantSchema } from '../trustee/options';
import { optionsOf, type Section } from '../base/section';
import { SECTIONS } from '../registry';
import { idleOptions, isOn } from './idle-options';
import { applyImageLock, imageLockOf } from './image-lock';
import { checkedRelease, warningsOf } from './release';
import { templateOf, tenantTemplate } from './templates';
import { applyPatches } from './patches';
import { PhaseCharts } from './phase-charts';

/** The same options as a stack file has. */
export type KuadrantStackProps = StackOptions;

/**
 * Everything for one cluster. Components below it take its shared settings. Your own objects can go below it, where
 * they default to its namespace, or in any other chart of the app.
 */
export class KuadrantStack extends Chart {
  /** The namespace of the operators. */
  declare readonly namespace: string;
  readonly #options: StackOptions;
  readonly #charts: PhaseCharts;
  /** The components whose objects are in its charts, by path. */
  readonly #hosted = new Map<string, Construct>();
  readonly #members = new Map<string, Component>();
  readonly #optionWarnings: Finding[] = [];
  readonly #emptyInputs: string[] = [];
  readonly #addons = new Map<string, Addon>();
  readonly #tenants = new Map<string, TrusteeTenant>();

  constructor(scope: Construct, id: string, props: WithConstructs<KuadrantStackProps> = {}) {
    const [given, warnings] = validated<StackOptions>(scope, id, stackSchema, props);
    const imageLock = imageLockOf(id, given);
    const options = imageLock.digests ? { ...given, imageDigests: imageLock.digests } : given;
    const release = checkedRelease(scope, id, options);
    super(scope, id, { namespace: options.namespace ?? DEFAULT_NAMESPACE });
    const charts = (this.#charts = new PhaseCharts(this));
    this.#options = options;
    this.#optionWarnings.push(...warnings, ...warningsOf(release, options, this.node.path));
    const cluster = addCluster(this, {
      options,
      groupFor: (component, phase) => this.#groupFor(component, phase),
      addonChart: (id) => charts.addonChart(id),
    });
    const [earlier, earlyValues] = [[...cluster.components.keys()], [...cluster.exposed]];
    // The app exposes its values after this, so which are idle is known only when the warnings are read.
    markLazily(this, 'warnings', () => [
      ...this.#optionWarnings,
      ...this.#emptyIncludes(),
      ...idleOptions(this.node.path, options, cluster.exposed, earlyValues),
    ]);
    mark(this, {
      stack: {
        namespace: this.namespace,
        version: release?.version ?? options.version ?? DEFAULT_VERSION,
        options: options as Plan['options'],
        emptyInputs: this.#emptyInputs,
        imageLock,
      },
      templates: () =>
        pinNetworkPolicies(this, options, [
          ...SECTIONS.map((section) => templateOf(section, options, this.#members.get(section.definition.name))),
          tenantTemplate(options),
          ...this.node.findAll().flatMap((each) => {
            const template = Component.templateOf(each, stackSchema);
            return template ? [{ ...template, instance: each.node.path.slice(this.node.path.length + 1) }] : [];
          }),
        ]),
    });

    this.#addNamespaces(options);
    collectErrors([
      ...(options.addons ?? []).map((addon, index) => () => this.#addAddon(addon, index)),
      ...SECTIONS.filter((section) => isOn(section, options)).map((section) => () => this.#add(section, options)),
      ...earlier.map((component) => () => cluster.refresh([component])),
      ...(options.trustee?.tenants ?? []).map(
        ({ name }, index) =>
          () =>
            this.#addTenant(name, index),
      ),
      () => this.#include(options),
    ]);
    if (options.patches)
      applyPatches(this.node.path, options, [
        ...this.#addons.values(),
        ...this.#members.values(),
        ...this.#tenants.values(),
      ]);
    charts.dropEmpty();
    applyImageLock(this, imageLock, charts);
    refuseInStockApp(this, [...this.#members.values()]);
    warnInStockApp(this, () => [...this.#members.values(), ...this.#tenants.values()]);
    this.node.addValidation({
      validate: () => [...this.#hosted.values()].flatMap((each) => this.#removal(each) ?? []),
    });
  }

  /** Undefined when it is switched off, as are the others. */
  get kuadrantOperator(): KuadrantOperator | undefined {
    return this.#members.get('kuadrant-operator') as KuadrantOperator | undefined;
  }

  /** The stack's own Authorino. */
  get authorino(): Authorino | undefined {
    return this.#members.get('authorino') as Authorino | undefined;
  }

  /** The stack's own Limitador. */
  get limitador(): Limitador | undefined {
    return this.#members.get('limitador') as Limitador | undefined;
  }

  /** The stack's dns-operator. */
  get dnsOperator(): DnsOperator | undefined {
    return this.#members.get('dns-operator') as DnsOperator | undefined;
  }

  /** The stack's mcp-gateway, which is off by default. */
  get mcpGateway(): McpGateway | undefined {
    return this.#members.get('mcp-gateway') as McpGateway | undefined;
  }

  /** The stack's trustee-operator, which is off by default. */
  get trusteeOperator(): TrusteeOperator | undefined {
    return this.#members.get('trustee-operator') as TrusteeOperator | undefined;
  }

  /** The add-ons of the option `addons`, by name. */
  get addons(): ReadonlyMap<string, Addon> {
    return this.#addons;
  }

  /** The tenants of `trustee.tenants` and `addTenant`, by name. */
  get tenants(): ReadonlyMap<string, TrusteeTenant> {
    return this.#tenants;
  }

  /** One of `tenants`. It throws when there is none of that name. */
  tenant(name: string): TrusteeTenant {
    const tenant = this.#tenants.get(name);
    if (tenant) return tenant;
    throw new UmbrellaError(
      `${this.node.path} has no tenant named ${name}.\n  List it in trustee.tenants, or call addTenant.`,
    );
  }

  /** Adds a tenant, as one more entry of `trustee.tenants` does. One that is refused leaves the stack as it was. */
  addTenant(props: WithConstructs<TrusteeTenantOptions>): TrusteeTenant {
    const [entry, warnings] = validated<TrusteeTenantOptions>(
      this,
      `trustee.${props?.name ?? ''}`,
      trusteeTenantSchema,
      props,
    );
    // The options are the stack's own copy, which the Plan and the charts are made from.
    const options: { trustee?: { tenants?: readonly TrusteeTenantOptions[] } } = this.#options;
    const { trustee } = options;
    const tenants = (trustee?.tenants ?? []) as TrusteeTenantOptions[];
    options.trustee = { ...trustee, tenants };
    const index = tenants.push(entry) - 1;
    const id = this.#freeId(`trustee.${entry.name}`, index);
    try {
      checkCount(this, 'would get');
      const tenant = this.#addTenant(entry.name, index);
      this.#optionWarnings.push(...warnings);
      return tenant;
    } catch (error) {
      tenants.pop();
      options.trustee = trustee;
      this.node.tryRemoveChild(id);
      throw error;
    }
  }

  /** The chart of a phase. An object in it is applied in that phase, under `cdk8s synth` too. */
  chartFor(phase: Phase): Chart {
    return this.#charts.chart(phase);
  }

  #add(section: Section, options: StackOptions): void {
    const { name } = section.definition;
    this.#members.set(name, new section.construct(this, name, optionsOf(section, options) as never));
  }

  /** A namesake needs an id of its own, to live until it is refused. */
  #freeId(id: string, index: number): string {
    return this.node.tryFindChild(id) ? `${id}.${index}` : id;
  }

  #addAddon(options: AddonOptions, index: number): void {
    this.#addons.set(options.name, new Addon(this, this.#freeId(`addons.${options.name}`, index), options));
  }

  #addTenant(name: string, index: number): TrusteeTenant {
    const tenant = new TrusteeTenant(
      this,
      this.#freeId(`trustee.${name}`, index),
      tenantOptions(this.#options, index) as never,
    );
    this.#tenants.set(name, tenant);
    return tenant;
  }

  #groupFor(component: Construct, phase: Phase): Construct {
    const { path } = component.node;
    const removal = this.#removal(this.#hosted.get(path) ?? component);
    if (removal) throw new UmbrellaError(removal);
    this.#hosted.set(path, component);
    return this.#charts.groupFor(component, phase);
  }

  /** A component's objects are in the charts of their phases, so removing the component would leave them behind. */
  #removal(component: Construct): string | undefined {
    if (isAttached(component) || !isAttached(this)) return undefined;
    const section = SECTIONS.find(({ definition }) => this.#members.get(definition.name) === component);
    const remedy = section
      ? `Set ${fieldName([...section.path, 'enabled'])} to false instead.`
      : [...this.#tenants.values()].includes(component as TrusteeTenant)
        ? 'Leave it out of trustee.tenants, or do not add it, instead.'
        : 'Do not construct it instead.';
    return `${component.node.path} was removed from the tree, which does not remove its objects. ${remedy}`;
  }

  #addNamespaces(options: StackOptions): void {
    const used = SECTIONS.some((section) => !section.ownNamespace && isOn(section, options));
    if (options.createNamespace === false || !(used || options.createNamespace)) return;
    for (const name of new Set([this.namespace, options.resourceNamespace ?? this.namespace])) {
      const manifest = namespaceManifest(name, options);
      if (manifest) new Resource(this.chartFor(Phase.CRDS), `namespace-${name}`, manifest as ResourceProps);
    }
  }

  #include({ include: paths = [], extraObjects = [] }: StackOptions): void {
    const add = ({ manifest, location }: Subject, index: number): void => {
      const phase = annotatedPhase(manifest, () => location) ?? phaseOfKind(manifest);
      mark(new Resource(this.chartFor(phase), `include-${index}`, manifest as ResourceProps), { location });
    };
    const included = paths.flatMap((path) => manifestsAt(path, (empty) => this.#emptyInputs.push(empty)));
    const extra = extraObjects.map((manifest, index) => ({
      manifest,
      location: { path: `${this.node.path}/extraObjects[${index}]` },
    }));
    collectErrors([...included, ...extra].map((found, index) => () => add(found, index)));
  }

  #emptyIncludes(): Finding[] {
    return this.#emptyInputs.map((path) => ({
      check: 'options',
      severity: 'warning',
      location: { path: this.node.path },
      field: 'include',
      message: `${path} holds no manifests`,
      remedy: 'If it is a Git submodule, check it out. If it is meant to be empty, remove it.',
    }));
  }
}

/** Runs every step, so that one run reports the problems of all. */
function collectErrors(steps: readonly (() => void)[]): void {
  const findings = steps.flatMap((step) => {
    try {
      step();
      return [];
    } catch (error) {
      if (error instanceof OptionsError) return error.findings;
      throw error;
    }
  });
  if (findings.length > 0) throw new OptionsError(findings);
}
