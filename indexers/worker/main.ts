import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { answerRequests } from './job-runner.js';

// This ends the thread alone, even if a user's parser has left a timer behind.
void answerRequests(parentPort as MessagePort, workerData).then(() => process.exit());
