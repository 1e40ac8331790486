// Judges a change that deletes objects. It is pure, so that a rollout and an output folder get the same answers.
export { type StackChange, type StackObject, stackObjectsOf } from './change';
export { questionText } from './describe';
export { departedTenants, type RemovalQuestion, reviewRemoval } from './review';
export { removalWarnings, TRAFFIC_KINDS } from './warnings';
