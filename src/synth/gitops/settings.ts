import { posix } from 'node:path';
import { type Finding, OptionsError } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { sha256 } from '../../core/sha256';

/** The `gitops` options that Argo CD and Flux share, with their defaults. */
export interface GitOpsSettings {
  readonly name: string;
  /** Empty only where the caller said that it needs none. */
  readonly repoUrl: string;
  readonly revision: string;
  /** Where a folder of this cluster's output is in the repository. */
  readonly pathOf: (folder: string) => string;
}

/** A bare user name is no secret, but GitHub and GitLab take a token in its place. */
const CREDENTIALS = /^[a-z0-9+]+:\/\/([^/@]*:|gh[pousr]_|github_pat_|glpat-)[^/@]*@/;

export function optionProblem(plan: Plan, field: string, message: string, remedy: string): Finding {
  return { check: 'options', severity: 'error', location: { path: plan.name }, field, message, remedy };
}

/** @param cluster the cluster's folder in a fleet, and otherwise empty. */
export function gitOpsSettings(plan: Plan, cluster: string, format: string, needsRepo = true): GitOpsSettings {
  const given = plan.options.gitops ?? {};
  const { repoUrl = '', path = '' } = given;
  const root = posix.join(path, cluster);
  const problems: Finding[] = [];
  const refuse = (key: string, message: string, remedy: string) =>
    problems.push(optionProblem(plan, `gitops.${key}`, message, remedy));
  const missing = `is missing, and --format ${format} needs it`;

  if (needsRepo && !repoUrl) {
    refuse(
      'repoUrl',
      missing,
      'Set it to the repository that you commit the output to, such as https://git.example.com/platform.git.',
    );
  } else if (CREDENTIALS.test(repoUrl)) {
    refuse(
      'repoUrl',
      'holds a password or token, which would be written to the output',
      'Give the tool its credentials in a Secret.',
    );
  }
  if (!path) {
    refuse('path', missing, "Set it to the output folder as seen from the repository's root, such as clusters/prod.");
  } else if (/^(\/|[A-Za-z]:)|(^|\/)\.\.(\/|$)/.test(path)) {
    refuse(
      'path',
      `${path} is not inside the repository`,
      'Give it from the repository\'s root, with no leading "/" and no "..".',
    );
  } else if (/[*?[\]{}\\$\p{Cc}]/u.test(root)) {
    refuse(
      'path',
      `${JSON.stringify(root)} would be read as a pattern or a template`,
      'Use "/" between folders, and none of * ? [ ] { } $ in their names.',
    );
  }
  if (problems.length) throw new OptionsError(problems);

  return {
    name: nameIn(cluster, given.name ?? 'kuadrant'),
    repoUrl,
    revision: given.revision ?? 'main',
    pathOf: (folder) => posix.join(root, folder),
  };
}

/** Leaves room for a suffix within 63 characters, since both tools put the name in a label. */
const MAX_NAME = 40;

/** One Argo CD or Flux may serve a whole fleet, so each cluster's objects get their own name. */
function nameIn(cluster: string, name: string): string {
  if (!cluster) return name;
  const joined = `${name}-${cluster}`;
  if (joined.length <= MAX_NAME && /^[-a-z0-9]*[a-z0-9]$/.test(joined)) return joined;
  const readable = joined
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, MAX_NAME - 7)
    .replace(/-+$/, '');
  return `${readable}-${sha256(joined).slice(0, 6)}`;
}
