const TAKE_OVER = 'set spec.controller.takeOver to true';

/** Remedies name commands, flags, files and options that a resource cannot have. These say the same to its user. */
export const REMEDIES: readonly (readonly [command: RegExp, resource: string])[] = [
  [/Take it over with umbrella migrate\./g, `To take it over, ${TAKE_OVER}.`],
  [/umbrella migrate recreates/g, 'With spec.controller.takeOver set to true, the controller recreates'],
  [/ and migrate\. Then upgrade with umbrella apply\./g, ' for the takeover, and upgrade afterwards.'],
  [/run this again with --accept-loss (\S+)\./g, 'add $1 to spec.controller.approve.'],
  [/See it with umbrella diff\. /g, ''],
  [/(remove it with|run) umbrella apply --remove-additions/g, 'approve its removal, which status.pending lists'],
  [/ Run umbrella diff to see how, and umbrella apply to undo it\.| Run umbrella apply\./g, ''],
  [/If this is that stack, add --inventory \S+ To move them here[^.]*\./g, 'Take them out of one of the two stacks.'],
  [/Say which it is with --inventory NAME\.[^.]*\./g, 'Join them first with umbrella apply --inventory NAME.'],
  [/give it an inventory of its own with --inventory NAME/g, 'give it a resource of its own'],
  [
    /Restore the file, check out the submodule[^.]*\./g,
    "If that is a mistake, put the stack's options back in the spec.",
  ],
  [/Check that the input is complete/g, 'Check that the spec is complete'],
  [/`checks\.external` in the stack file/g, '`spec.checks.external`'],
  [
    /Upgrade to (Kuadrant \S+) now, with the risk that the line-change warning describes\?/g,
    'This upgrades to $1, with the risk that the line-change warning in status.warnings describes.',
  ],
  [
    /A list of addons replaces [^.]*\. A renamed add-on [^.]*\./g,
    'A spec cannot hold add-ons. To keep them, first move them to a stack file of their own, and apply that with --inventory addons.',
  ],
  [
    /Add (.+?) to addons, and run \\?`umbrella vendor\\?`\./g,
    'Install it yourself, or from a second stack file that has $1 under addons.',
  ],
  [/ For another, remove this key, name its chart [^.]*\./g, ' The controller runs no other.'],
  [
    /set crds\.from (in the options of \S+) to a folder of all its CRDs, with this one as it is installed/g,
    'set crds.enabled to false $1, which leaves its CRDs as they are installed',
  ],
  [
    /Add its CRD to the input, or pass it to `umbrella check --crds`\.|If your cluster serves it, pass the cluster's schemas [^.]*\./g,
    'Check the spelling. The API server validates the object when it is applied.',
  ],
  [/and apply runs both again/g, 'and the controller runs both again'],
  [/ and run migrate again first\./g, ', and have the controller take it over first.'],
  [/Check the cluster and the kubeconfig/g, 'Check the API server'],
  [/Upgrade cdk8s-umbrella\./g, 'Upgrade the controller.'],
  [/you lack permission/g, 'the controller lacks permission'],
  [/you may not list/g, 'the controller may not list'],
  [
    /Have that granted, or choose another identity with --context\./g,
    "Grant that to the controller's ServiceAccount, as install/10-permissions.yaml does for the kinds in the spec.",
  ],
  [/, (and|then) run the command again\./g, '. The controller tries again.'],
  [/Run (the command|this|it) again/g, 'The controller tries again'],
  [/run (the command|this|it) again/g, 'let the controller try again'],
  [/run umbrella migrate/g, TAKE_OVER],
  [/, (and|then) run umbrella apply\./g, '.'],
  [/ From now on, use umbrella apply\./g, ''],
];

export function reworded(text: string): string {
  return REMEDIES.reduce((result, [command, resource]) => result.replace(command, resource), text);
}

/** A takeover runs once, so setting the field that is already set would do nothing. */
export function afterTakeOver(message: string): string {
  const again =
    'An earlier takeover has ended, so first set the field to false and wait until status.takeOver is gone.';
  return reworded(message).replace(/^.*spec\.controller\.takeOver.*$/m, (line) => `${line} ${again}`);
}
