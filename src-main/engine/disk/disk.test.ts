import { constants } from 'node:os'
import { getSystemErrorName } from 'node:util'
import { expect, it } from 'vitest'
import { errorCode, isDiskFull } from './disk.ts'

it('knows a used-up quota, which Node reports by number alone', () => {
  const errno = -(constants.errno.EDQUOT ?? constants.errno.WSAEDQUOT)
  const name = process.platform === 'win32' ? 'WSAEDQUOT' : 'EDQUOT'
  for (const code of [getSystemErrorName(errno), 'UNKNOWN']) {
    expect(errorCode({ errno, code })).toBe(name)
    expect(isDiskFull({ errno, code })).toBe(name === 'EDQUOT')
  }
})

it('keeps any other code', () => {
  const errors = [{ code: 'SQLITE_FULL', errno: 13 }, { code: 'UNKNOWN', errno: -4094 }, new Error('none'), undefined]
  expect(errors.map(errorCode)).toEqual(['SQLITE_FULL', 'UNKNOWN', undefined, undefined])
})
