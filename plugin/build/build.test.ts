import { expect, it } from 'vitest'
import { en } from '../client/strings.ts'
import { namesOnlyInClasses } from './class-members.mjs'
import { packKeys, unpack } from './dictionaries.mjs'

it('renames no member that DSH, JSON, a string or the platform also has', () => {
  const own =
    'class A { mine() {} field = 1; #hidden() {} ofDsh() {} inReply() {} sent() {} quoted() {} findLast() {} }'
  const outward = 'interface B { ofDsh(): void; inReply: 1 }; send({ ...rest, sent: 1 }); a["quoted"]'
  const sources = Object.entries({ 'own.ts': own, 'outward.ts': outward })
  expect(namesOnlyInClasses(sources, '/** mine */ findLast(): T')).toEqual(['mine', 'field'])
})

it('unpacks a dictionary to what was packed', () => {
  for (const dictionary of [en, { 'a.b': '1', a: '2', 'a.b.c': '3', 'ab.c': '4', 'a.c': '5' }])
    expect(unpack(packKeys(Object.keys(dictionary)), Object.values(dictionary))).toEqual(dictionary)
  expect(() => packKeys(['a b'])).toThrow('has a space')
})
