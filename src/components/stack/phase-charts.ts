import { ApiObject, Chart } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { keepByDefault } from '../../tree/keep';
import { mark } from '../../tree/marks';
import { type Phase, PHASES, phaseSlug } from '../../core/phase';

/** cdk8s names a chart's file after its path, and past 54 characters cuts from the front, which would upset the order. */
const LONGEST_PATH_WITH_NAMES = 32;

const chartOf = (construct: IConstruct): Chart | undefined => construct.node.scopes.findLast(Chart.isChart);

/** Whether anything below `start` depends on something in a chart, directly or through other charts. */
function reaches(start: IConstruct, chart: Chart): boolean {
  const seen = new Set([start]);
  for (const scope of seen) {
    for (const target of scope.node.findAll().flatMap(({ node }) => node.dependencies)) {
      seen.add(chartOf(target) ?? target);
    }
    if (seen.has(chart)) return true;
  }
  return false;
}

/**
 * A stack's charts, one for each phase that has objects, named so that a stock App's files sort in apply order.
 * They sit one level below the stack because cdk8s makes a chart depend on the charts directly below it, at a cost
 * that grows with every pair of objects.
 */
export class PhaseCharts extends Construct {
  readonly #charts = new Map<Phase, Chart>();
  readonly #addonCharts = new Map<string, Chart>();
  #prepared = false;

  constructor(private readonly stack: Chart) {
    // cdk8s leaves this id out of the names that it generates.
    super(stack, 'Default');
    // In order, for when a dependency makes cdk8s number the files as they were created.
    for (const phase of PHASES) this.chart(phase);
    // Validation is the last thing that a stock App does before it orders its charts.
    mark(this, { stockOnly: true });
    this.node.addValidation({ validate: () => (this.#prepareForStockApp(), []) });
  }

  /** Once only, since a stock App validates the whole tree again for each chart. */
  #prepareForStockApp(): void {
    if (this.#prepared) return;
    this.#prepared = true;
    const all = this.node.root.node.findAll();
    all.forEach(keepByDefault);
    this.#orderForStockApp(all);
  }

  /**
   * Where a stock App goes by the tree and not by file names, it takes the stack before its charts, and those as they
   * were created. Having the stack depend on each, in order, mends both, and makes depending on the stack mean all of it.
   */
  #orderForStockApp(all: readonly IConstruct[]): void {
    const phases = [...this.#charts.keys()];
    const matters =
      this.stack.node.path.length > LONGEST_PATH_WITH_NAMES ||
      phases.some((phase, index) => phase < (phases[index - 1] ?? phase)) ||
      all.some((construct) => construct.node.dependencies.length > 0) ||
      // cdk8s is about to make the stack depend on such a chart, which would then come before the CRDs.
      this.stack.node.children.some(Chart.isChart) ||
      all.some((construct) => ApiObject.isApiObject(construct) && chartOf(construct) === this.stack);
    // What the user has asked for wins, and both together would be a cycle.
    if (!matters || reaches(this, this.stack)) return;
    const addons = [...this.#addonCharts.keys()].sort().map((id) => this.addonChart(id));
    this.stack.node.addDependency(...addons, ...phases.sort().map((phase) => this.chart(phase)));
  }

  chart(phase: Phase): Chart {
    const known = this.#charts.get(phase);
    if (known) return known;
    const chart = new Chart(this, phaseSlug(phase), { namespace: this.stack.namespace });
    mark(chart, { phase });
    this.#charts.set(phase, chart);
    return chart;
  }

  /** It has no namespace to stamp on its objects, since an add-on's each name their own. */
  addonChart(id: string): Chart {
    const chart = this.#addonCharts.get(id) ?? new Chart(this, id);
    this.#addonCharts.set(id, chart);
    return chart;
  }

  /** A new scope for one component's objects in a phase. */
  groupFor(component: Construct, phase: Phase): Construct {
    return new Construct(this.chart(phase), component.node.path.slice(this.stack.node.path.length + 1));
  }

  /** Spares a stock App the empty files. */
  dropEmpty(): void {
    for (const [phase, chart] of this.#charts) {
      if (chart.node.children.length > 0) continue;
      this.node.tryRemoveChild(chart.node.id);
      this.#charts.delete(phase);
    }
  }
}
