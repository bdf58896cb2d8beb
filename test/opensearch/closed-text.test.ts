import { testClosedText } from '../support/closed-text.js';
import { newEngine } from './support/engine-settings.js';

testClosedText(() => ({ Engine: newEngine() }));
