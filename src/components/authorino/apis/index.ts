import type { Api } from '../../../apis/api';
import { authConfigApi } from './auth-config';
import { authorinoApi } from './authorino';

export const APIS: readonly Api[] = [authorinoApi, authConfigApi];
