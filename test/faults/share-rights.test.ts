import { beforeAll, test } from 'vitest';
import { startDomain } from '../support/domain.js';
import { compareWithSamba } from '../support/share.js';

beforeAll(startDomain);

test('on 2,000 files with random ACLs, each of 20 users finds exactly what Samba lets them read', () =>
  compareWithSamba({ seed: 2027, fileCount: 2000, userCount: 20 }));
