/** Guards an output folder against a change that deletes more than was meant, since Argo CD or Flux would carry it out. */
import { posix } from 'node:path';
import {
  departedTenants,
  questionText,
  type RemovalQuestion,
  reviewRemoval,
  type StackChange,
} from '../../checks/removal';
import { count, some } from '../../core/count';
import type { Finding } from '../../core/finding';
import { displayName } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import type { Review } from '../output/folder';
import { RECORD } from '../output/record';
import { isFleet, type Source, templatesOf } from '../render';
import { UnconfirmedRemovalError } from './error';
import { StackStep } from './stack-step';

/** Which doubtful removals stop a run. The others are warned of, unless it is `none`. */
export type Caution = 'all' | 'accidents' | 'none';

/** These stop a script too. The other doubts also arise when a scratch folder is used for one stack after another. */
const ACCIDENTS: readonly RemovalQuestion['reason'][] = ['empty-input', 'many-tenants', 'many-objects', 'rename'];

interface Doubt {
  /** The folder that it is about. */
  readonly folder: string;
  readonly text: string;
  readonly isAccident: boolean;
}

/** A path that only the folder of a stack has at its top, in any format. A fleet's has nothing but such folders. */
const LONE_STACK = /^(?:[^/]+|stack\/phases\.yaml|bundle\/Dockerfile)$/;

/** @param name what messages call the folder. */
export function reviewRemovals(source: Source, name: string, caution: Caution, warn: (it: Finding) => void): Review {
  const { apps, plans } = source;
  const steps = new Map<string, StackStep>();
  let wasFleet = false;
  let stacks: string[] = [];

  const stepOf = (successors: readonly Plan[], plan: Plan): StackStep => {
    let templates: ReturnType<typeof templatesOf> | undefined;
    return new StackStep(successors, { plan, templates: () => (templates ??= templatesOf(apps, plan)) });
  };

  return {
    start(earlier) {
      wasFleet = ![...earlier].some((path) => LONE_STACK.test(path));
      stacks = wasFleet ? [...new Set([...earlier].map((path) => path.split('/')[0] as string))] : [];
      if (!wasFleet && plans[0]) steps.set('', stepOf(plans, plans[0]));
      for (const plan of plans.filter((it) => stacks.includes(it.name))) steps.set(plan.name, stepOf([plan], plan));
    },

    see(change) {
      // Where a lone stack becomes a fleet or the other way round, the new files lie elsewhere.
      if (change.path === RECORD || (wasFleet !== isFleet(source) && change.before === undefined)) return;
      const folder = wasFleet ? (change.path.split('/')[0] as string) : '';
      steps.get(folder)?.see({ ...change, path: posix.relative(`/${folder}`, `/${change.path}`) });
    },

    conclude() {
      const doubts = [
        ...lostStacks(name, stacks, isFleet(source) ? plans.map((plan) => plan.name) : []),
        ...[...steps].flatMap(([folder, step]) => judge(posix.join(name, folder), step, warn)),
      ];
      if (caution === 'none') return;
      if (doubts.some(({ isAccident }) => isAccident || caution === 'all')) {
        throw new UnconfirmedRemovalError(doubts.map(({ folder, text }) => `${folder}: ${text}`).join('\n'));
      }
      for (const { folder, text } of doubts) {
        warn(warning(folder, text, 'Look at the change before you commit it. With --yes, this warning is left out.'));
      }
    },
  };
}

function warning(file: string, message: string, remedy: string): Finding {
  return { check: 'options', severity: 'warning', location: { file }, message, remedy };
}

function judge(folder: string, step: StackStep, warn: (finding: Finding) => void): Doubt[] {
  const { change, warnings } = step.conclude();
  for (const finding of [...step.lineChange(), ...warnings]) warn({ ...finding, location: { file: folder } });
  for (const finding of lostSecrets(folder, change)) warn(finding);
  const questions = reviewRemoval(change).map(forFolder);
  if (questions.length > 0) {
    const isAccident = questions.some(({ reason }) => ACCIDENTS.includes(reason));
    return [{ folder, text: questionText(change, questions), isAccident }];
  }
  // An empty file is also the plain way to ask for the default stack, whose files change with this package.
  if (step.overwrites && change.emptyInputs?.length) {
    const message = `changes, though there is nothing in ${some(change.emptyInputs)}`;
    warn(warning(folder, message, 'If settings were lost, restore them and run this again before you commit.'));
  }
  return [];
}

/** `apply` spares the Secrets of a tenant that leaves. Other tools delete them, also through a resource that fills one. */
function lostSecrets(folder: string, change: StackChange): Finding[] {
  const departed = new Set(departedTenants(change));
  const lost = change.removed
    .filter(
      ({ component, tenant = '', manifest }) => !component && departed.has(tenant) && manifest.kind.endsWith('Secret'),
    )
    .map(({ manifest }) => displayName(manifest));
  if (lost.length === 0) return [];
  const message = `a tenant leaves, and Helm, Argo CD or Flux will delete its ${some(lost)}`;
  return [
    warning(
      folder,
      message,
      'To keep it, undo this change, annotate it with cdk8s-umbrella/keep: "true", and deploy that first.',
    ),
  ];
}

/** Two stacks share a cluster by having an inventory each, and a repository by having a folder each. */
function forFolder(question: RemovalQuestion): RemovalQuestion {
  if (question.reason !== 'shared-components' && question.reason !== 'other-stack') return question;
  return { ...question, remedy: 'If it is meant to be a second stack, give it an output folder of its own.' };
}

/** A stack whose folder goes is lost to its cluster as a whole. Losing most of them is how a bad glob looks. */
function lostStacks(folder: string, before: readonly string[], after: readonly string[]): Doubt[] {
  const lost = before.filter((stack) => !after.includes(stack));
  if (lost.length === 0) return [];
  const text = [
    `This removes the ${lost.length > 1 ? 'folders' : 'folder'} of ${lost.length} of ${count(before.length, 'stack')}: ${some(lost, 8)}.`,
    '  Check that every stack is among the inputs. With --fleet, a single stack keeps its folder.',
  ].join('\n');
  const isAccident = lost.length * 2 > before.length && after.every((stack) => before.includes(stack));
  return [{ folder, text, isAccident }];
}
