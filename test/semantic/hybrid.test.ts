import { describeHybridSearch } from './hybrid-suite.js';

describeHybridSearch(() => ({}));
