import { type ApiObject, Chart } from 'cdk8s';
import { sha256 } from '../core/sha256';

/** Ids that constructs give to the one object that they wrap, and that cdk8s leaves out of names too. */
const WRAPPER_IDS = new Set(['Default', 'Resource']);
const LONGEST_NAME = 63;
/** Kubernetes adds 11 characters to a CronJob's name for each of its Jobs. */
const LONGEST_CRON_JOB_NAME = 52;

/**
 * A chart that names each object after its own id: `new AuthPolicy(chart, 'auth', ...)` is named `auth`. An ordinary
 * chart makes the name from the whole construct path, so that renaming the stack or the chart replaces every object
 * in it. `metadata.name` still wins where it is given. Objects that are already deployed get new names when they move
 * to this chart, so first set each one's `metadata.name` to the name that it has in the cluster.
 */
export class StableChart extends Chart {
  /** The ids between this chart and the object, in lower case and joined by dashes. */
  override generateObjectName(object: ApiObject): string {
    const ids = object.node.scopes.slice(this.node.scopes.length).map(({ node }) => node.id);
    const words = ids.flatMap((id) => (WRAPPER_IDS.has(id) ? [] : (id.toLowerCase().match(/[a-z0-9]+/g) ?? [])));
    const name = words.join('-');
    const longest = object.kind === 'CronJob' ? LONGEST_CRON_JOB_NAME : LONGEST_NAME;
    if (name !== '' && name.length <= longest) return name;
    const hash = sha256(ids.join('/')).slice(0, 8);
    return `${name.slice(0, longest - hash.length - 1).replace(/-$/, '') || object.kind.toLowerCase()}-${hash}`;
  }
}
