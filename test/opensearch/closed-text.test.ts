import { testClosedText } from '../support/closed-text.js';
import { newEngine } from './support/project.js';

testClosedText(() => ({ Engine: newEngine() }));
