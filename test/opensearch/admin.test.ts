import { test } from 'vitest';
import { walkAdminPath } from '../browser/admin-path.js';
import { newEngine } from './support/engine-settings.js';

test('an admin runs one area, has a file explained, and cures bad searches', () =>
  walkAdminPath('Chromium', { Engine: newEngine() }));
