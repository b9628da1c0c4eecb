/** Whether `url` is a page of the app at `appUrl`. Nothing else is shown in the window or may use the bridge. */
export const isAppPage = (url: string | undefined, appUrl: string): boolean =>
  url !== undefined && URL.canParse(url) && new URL(url).origin === new URL(appUrl).origin

/** Copying a pairing code is all that the window asks of the system. */
export const isPermitted = (permission: string): boolean => permission === 'clipboard-sanitized-write'
