import type { Commands } from '../command';

/** In the order of `--help`. */
export const COMMANDS: Commands = {
  init: { summary: 'Start a stack file, or a TypeScript app', load: () => require('./init') },
  import: { summary: 'Write the stack of an existing cluster or repository', load: () => require('./import') },
  vendor: {
    summary: 'Render the Helm charts that the stack names into its repository',
    load: () => require('./vendor'),
  },
  synth: { summary: 'Write the stack as YAML, Helm charts or a GitOps tree', load: () => require('./synth') },
  check: {
    summary: 'Check any manifests for what a cluster would refuse or get wrong',
    load: () => require('./check'),
  },
  explain: { summary: 'Show the authentication and limits that each route will get', load: () => require('./explain') },
  images: { summary: 'List every image that the stack can run', load: () => require('./images') },
  graph: { summary: 'Draw the phases, components and what selects or targets what', load: () => require('./graph') },
  preflight: { summary: 'Ask whether a cluster can take the stack', load: () => require('./preflight') },
  diff: { summary: 'Show what an apply would change', load: () => require('./diff') },
  apply: { summary: 'Roll the stack out, phase by phase', load: () => require('./apply') },
  status: { summary: "Show each component's health and version", load: () => require('./status') },
  migrate: { summary: 'Take over an install made by OLM, Helm or kubectl', load: () => require('./migrate') },
  uninstall: { summary: 'Remove the stack, and keep its data', load: () => require('./uninstall') },
  controller: { summary: 'Keep a cluster as its KuadrantStack resources say', load: () => require('./controller') },
  completion: {
    summary: 'Print the script that completes this command in a shell',
    load: () => ({ command: (require('./completion') as typeof import('./completion')).completionOf(COMMANDS) }),
  },
};
