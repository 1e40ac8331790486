import { join } from 'node:path';
import { POLICIES } from '../../cluster/support/rig';
import { scratch, umbrella, writeTree } from '../../support/cli';
import { run } from '../../support/processes';

/** The output folder, from the repository's root. */
export const OUT = 'clusters/prod';
/** The user's own Namespace, which holds the policies. */
export const SHOP = 'shop';

const annotations = { 'cdk8s-umbrella/external': 'Gateway/edge' };
const OWN_FILES = {
  'namespace.yaml': JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SHOP } }),
  'policies.yaml': POLICIES.map(({ metadata, ...policy }) =>
    JSON.stringify({ ...policy, metadata: { ...metadata, namespace: SHOP, annotations } }),
  ).join('\n---\n'),
};

/** A user's Git repository: a stack file, objects of their own, and the output that is made from them. */
export class Repository {
  readonly dir: string;
  readonly out: string;

  constructor(
    private readonly format: string,
    files: Record<string, string> = OWN_FILES,
  ) {
    this.dir = scratch(files);
    this.out = join(this.dir, OUT);
  }

  async git(...args: string[]): Promise<string> {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    const env = { GIT_CONFIG_GLOBAL: '/dev/null' };
    return (await run('git', [...identity, ...args], { cwd: this.dir, env })).stdout.trim();
  }

  /** Synthesizes a stack file with these options and commits the result. Gives the commit's hash. */
  async commit(options: object): Promise<string> {
    writeTree(this.dir, { 'umbrella.json': JSON.stringify({ include: Object.keys(OWN_FILES), ...options }) });
    return this.commitOutput();
  }

  /** The same for the stack that is there. */
  async commitOutput(): Promise<string> {
    const { status, stderr } = await umbrella(['synth', '--format', this.format, '--out', OUT], { cwd: this.dir });
    if (status !== 0) throw new Error(stderr);
    await this.git('init', '--initial-branch=main');
    await this.git('add', '--all');
    await this.git('commit', '--message=Change the stack');
    return this.git('rev-parse', 'HEAD');
  }
}
