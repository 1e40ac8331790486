import { CONTROL_PLANE } from '../../support/control-plane';
import { describeLive } from '../support/programs';
import { ArgoCd, GIT_WRAPPER } from './argocd';
import { testScenarios } from './scenarios';

describeLive(
  ['argocd', GIT_WRAPPER],
  [...CONTROL_PLANE, 'git', 'redis-server', 'upstream'],
  'the stack under Argo CD',
  () => testScenarios(new ArgoCd()),
);
