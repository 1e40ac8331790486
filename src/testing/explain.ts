/** `umbrella explain` for tests. */
import type { IConstruct } from 'constructs';
import { effectiveModel } from '../checks/effective/model';
import { isOpen } from '../checks/effective/open-routes';
import { changesIn, type ProtectionChange } from '../checks/explain/changes';
import {
  type ExplainedPath,
  explainInputs,
  explainPath,
  type Explanation,
  inputsOfPlans,
  type NamedInput,
} from '../checks/explain/explanation';
import { parseRequest } from '../checks/explain/http-request';
import { explainRequestIn } from '../checks/explain/request';
import { indexed } from '../checks/removal/change';
import { UmbrellaError } from '../core/finding';
import type { Manifest } from '../core/manifest';
import { Selection } from './selection';

/** Plain manifests, or a construct. A construct stands for the whole of each stack that it is in or that is in it. */
export type Explainable = IConstruct | readonly Manifest[];

const isManifests = (source: Explainable): source is readonly Manifest[] => Array.isArray(source);

function inputsOf(source: Explainable): NamedInput[] {
  if (isManifests(source)) return [{ input: indexed(source) }];
  const selection = new Selection(source);
  const own = selection.plans.filter(({ objects }) => objects.some((object) => selection.holds(object)));
  return inputsOfPlans(own.length > 0 ? own : selection.plans);
}

/** A copy that a test may change, with no key that is undefined. */
const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

/** Every route rule with the policy rules that are in force on it, as `umbrella explain --output json` prints them. */
export function explain(source: Explainable): Explanation {
  return plain(explainInputs(inputsOf(source)));
}

/** What `explainRequest` knows of a request besides its method and URL. */
export interface ExplainRequestOptions {
  /** @default none */
  readonly headers?: Readonly<Record<string, string>>;
  /** The Gateway, as `namespace/name`. @default the only one that serves the request */
  readonly gateway?: string;
}

/**
 * The route rule that serves a request, and what applies to it. It throws if no Gateway serves the request, or several
 * do. It verifies no credentials and runs no Rego.
 * @param request a method and a URL, such as `POST https://api.example.com/orders`
 */
export function explainRequest(
  source: Explainable,
  request: string,
  options: ExplainRequestOptions = {},
): ExplainedPath {
  const found = explainRequestIn(inputsOf(source), parseRequest(request, Object.entries(options.headers ?? {}))).filter(
    ({ gateway }) => (options.gateway ?? gateway) === gateway,
  );
  if (found[0] && found.length === 1) return plain(found[0]);
  if (found.length === 0)
    throw new UmbrellaError(`no route serves ${request}\n  explain() lists the routes and their hostnames.`);
  const gateways = found.map(({ source: stack, gateway }) => (stack ? `${gateway} in ${stack}` : gateway)).join(', ');
  throw new UmbrellaError(
    `several Gateways serve ${request}: ${gateways}\n  Pass one stack, and name one with { gateway }.`,
  );
}

/** What `openRoutes` lets pass. */
export interface OpenRoutesOptions {
  /** URL paths, such as `/health`, that may be open, with all below them. @default none */
  readonly except?: readonly string[];
}

/** The route rules that may let in a request with no credentials. It throws if there is no route rule at all. */
export function openRoutes(source: Explainable, options: OpenRoutesOptions = {}): ExplainedPath[] {
  const [inputs, except] = [inputsOf(source), options.except ?? []];
  if (!Array.isArray(except) || except.some((path) => !String(path).startsWith('/'))) {
    throw new UmbrellaError("except is a list of URL paths, such as ['/health'].");
  }
  if (inputs.every(({ input }) => effectiveModel(input).paths.length === 0)) {
    throw new UmbrellaError('there is no route on a listener here\n  A test that none is open would prove nothing.');
  }
  return plain(
    inputs.flatMap((each) =>
      effectiveModel(each.input)
        .paths.filter((path) => isOpen(each.input, path, except))
        .map((path) => explainPath(each, path)),
    ),
  );
}

/** The changes in protection from one version to another, as `umbrella explain --against` lists them. */
export function protectionChanges(before: Explainable, after: Explainable): ProtectionChange[] {
  return plain(changesIn(inputsOf(before), inputsOf(after)));
}
