import { expect } from 'vitest';
import { suiteEngine } from '../../support/suite-engine.js';
import { newEngine } from './engine-settings.js';

// The suite's own tests choose their engines themselves.
if (!expect.getState().testPath.includes('/test/opensearch/')) suiteEngine.make = newEngine;
