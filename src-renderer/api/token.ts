// Session storage survives a reload, ends with the tab and, unlike a cookie, is never sent by itself.
const KEY = 'turnback.token'

export const readToken = (): string | null => sessionStorage.getItem(KEY)

export const keepToken = (token: string): void => sessionStorage.setItem(KEY, token)

/** Takes the one-time code out of the address, so that neither history nor a bookmark keeps it. */
export function takeCode(): string | null {
  const fragment = new URLSearchParams(location.hash.slice(1))
  const code = fragment.get('code')
  if (code === null) return null
  fragment.delete('code')
  history.replaceState(null, '', location.pathname + (fragment.size > 0 ? `#${fragment}` : ''))
  return code
}
