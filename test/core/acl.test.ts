import { describe, expect, test } from 'vitest';
import {
  AclJudge,
  aclOf,
  allOf,
  daclRights,
  GUEST,
  groupRights,
  isSameAcl,
  judgeRights,
  nobody,
  UNSTAMPED,
} from '../../src/core/acl.js';

const share = { prefix: 'file:///share/', access: 'Everyone' } as const;
const hr = { prefix: 'file:///share/hr/', access: ['hr'] };
const olga = { name: 'olga', groups: ['hr'] };

function viewers(acl, areas, editedAt) {
  const judge = new AclJudge({ areas, accessDates: new Map(areas.map(({ prefix }) => [prefix, editedAt])) });
  const callers = { guest: GUEST, olga, all: 'all' } as const;
  return Object.entries(callers).flatMap(([name, caller]) => {
    expect(judge.judge(caller, acl).visible).toBe(judge.admitterOf(caller)(acl));
    return judge.admitterOf(caller)(acl) ? [name] : [];
  });
}

describe('the area that read a document', () => {
  const acl = aclOf({ editedAt: 10 }, hr);
  const opened = [share, { ...hr, access: 'Everyone' }];

  test('decides by its Access', () => expect(viewers(acl, [share, hr], 10)).toEqual(['olga', 'all']));
  test('is opened by a later edit', () => expect(viewers(acl, opened, 11)).toEqual(['guest', 'olga', 'all']));
  test('is not opened by an older config', () => expect(viewers(acl, opened, 9)).toEqual(['olga', 'all']));
  test('shows nothing once it has left the config', () => expect(viewers(acl, [share], 11)).toEqual([]));

  test('may leave the config if it was open and read without credentials', () => {
    const open = { ...hr, access: 'Everyone' } as const;
    expect(viewers(aclOf({ editedAt: 10 }, open), [share], 11)).toEqual(['guest', 'olga', 'all']);
    expect(viewers(aclOf({ editedAt: 10 }, { ...open, signsIn: true }), [share], 11)).toEqual([]);
  });

  test('is not opened by deleting the area that it inherits from', () => {
    const pay = { prefix: `${hr.prefix}pay/`, access: ['hr'], accessFrom: hr.prefix };
    const areas = [share, { ...pay, access: 'Everyone', accessFrom: share.prefix }];
    expect(viewers(aclOf({ editedAt: 10 }, pay), areas, 11)).toEqual(['olga', 'all']);
  });

  test('gives the same ACL after an edit of other keys', () => {
    expect(isSameAcl(acl, aclOf({ editedAt: 12 }, hr))).toBe(true);
    expect(isSameAcl(acl, aclOf({ editedAt: 10 }, { ...hr, access: ['it'] }))).toBe(false);
    expect(isSameAcl(UNSTAMPED, acl)).toBe(false);
  });
});

test.each([
  [UNSTAMPED, ['guest', 'olga', 'all']],
  ['[0,"file:///share/","Everyone","",0,"",[["the file","+x"]]]', ['all']],
  ['{', ['all']],
  [aclOf({ editedAt: 1 }, share, groupRights(['it', 'hr'])), ['olga', 'all']],
  [aclOf({ editedAt: 1 }, share, groupRights([])), ['all']],
  [aclOf({ editedAt: 1 }, share, allOf(groupRights(['hr']), nobody('unreadable'))), ['all']],
])('the ACL %s admits %j', (acl, expected) => expect(viewers(acl, [share], 1)).toEqual(expected));

test("only a directory's groups match in any letter case, and with their domain", () => {
  const admits = (caller, group) => judgeRights(caller, groupRights([group])).visible;
  const fromDirectory = { ...olga, domains: ['CORP', 'corp.test'] };
  const groups = ['hr', 'HR', 'corp\\hr', 'hr@corp.test', 'OTHER\\hr'];
  expect(groups.filter((group) => admits(olga, group))).toEqual(['hr']);
  expect(groups.filter((group) => admits(['hr'], group))).toEqual(['hr']);
  expect(groups.filter((group) => admits(fromDirectory, group))).toEqual(groups.slice(0, -1));
});

test('a DACL is read in order, and the entry that decides is named', () => {
  const ace = (type, sid, flags = 0, mask = 0x120089) => ({ type, sid, flags, mask });
  const ruling = (...aces) =>
    judgeRights({ groups: [], sids: ['S-1-9', 'S-1-1-0'] }, daclRights(aces, 'S-1-9'));
  expect(ruling(ace(0, 'S-1-9'), ace(1, 'S-1-1-0'))).toEqual({
    visible: true,
    reason: 'the file admits S-1-9',
  });
  expect(ruling(ace(1, 'S-1-1-0'), ace(0, 'S-1-9')).reason).toBe('the file refuses S-1-1-0');
  expect(ruling(ace(1, 'S-1-9', 0x08), ace(1, 'S-1-9', 0, 0x2), ace(0, 'S-1-3-4')).visible).toBe(true);
  expect(ruling(ace(10, 'S-1-8'), ace(0, 'S-1-9')).visible).toBe(false);
  expect(ruling().reason).toBe('the file admits no one');
  expect(ruling(ace(1, 'S-1-9', 0, 0x120116), ace(0, 'S-1-9')).visible).toBe(false);
});

test.each([
  ['S-1-5-21-1-2-3-600', true],
  ['S-1-5-32-546', true],
  ['S-1-5-21-7-8-9-1001', false],
  ['S-1-22-2-100', false],
])('a deny for %s, which the caller is not known to be in, leaves the file visible: %s', (sid, visible) => {
  const aces = [
    { type: 1, sid, flags: 0, mask: 0x1 },
    { type: 0, sid: 'S-1-1-0', flags: 0, mask: 0x1200a9 },
  ];
  const caller = { groups: [], sids: ['S-1-5-21-1-2-3-500', 'S-1-1-0'] };
  expect(judgeRights(caller, daclRights(aces)).visible).toBe(visible);
});
