import { StateEffect, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view'

interface Highlights {
  readonly set: (decorations: DecorationSet) => StateEffect<DecorationSet>
  readonly field: StateField<DecorationSet>
}

function defineHighlights(): Highlights {
  const effect = StateEffect.define<DecorationSet>()
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (current, { effects }) => effects.reduce((set, next) => (next.is(effect) ? next.value : set), current),
    provide: (self) => EditorView.decorations.from(self),
  })
  return { set: (decorations) => effect.of(decorations), field }
}

export const matchHighlights = defineHighlights()
export const hunkHighlight = defineHighlights()
