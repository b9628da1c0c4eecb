/** Whether `key` was pressed as a shortcut of the page: not typed, and not inside a dialog or menu. */
export const isPlainKey = ({ key: pressed, target, metaKey }: KeyboardEvent, key: string): boolean =>
  pressed === key &&
  !metaKey &&
  target instanceof Element &&
  !target.closest('input, textarea, select, [role=dialog], [role=menu]')
