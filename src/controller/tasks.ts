import type { Task } from './context';
import { runStandIns } from './stand-ins';

/** What the leader runs besides the stacks' own loops. These go on while a KuadrantStack is paused, or after it is deleted. */
export const TASKS: readonly Task[] = [runStandIns];
