import type { ReactElement, ReactNode } from 'react'

interface Props {
  readonly children: ReactNode
}

export const Text = (props: Props): ReactElement => <p className="tb-text" {...props} />

/** Text that a screen reader announces when it changes. */
export const Status = (props: Props): ReactElement => <output className="tb-text" {...props} />
