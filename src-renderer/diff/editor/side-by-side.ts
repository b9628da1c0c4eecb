import { Chunk, MergeView } from '@codemirror/merge'
import type { EditorStateConfig, Extension, Text } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import type { Pane } from '../panes.ts'
import { element } from './changes.ts'

export interface Mounted {
  readonly views: readonly EditorView[]
  readonly scroller: HTMLElement
  readonly destroy: () => void
}

/** Where a row starts. The row after the last is one past the end, as CodeMirror's chunks have it. */
const startOf = (doc: Text, row: number): number => (row < doc.lines ? doc.line(row + 1).from : doc.length + 1)

/** Each editor is as tall as its file, so its own scroll bar is out of sight. This one stays put and moves both. */
function sharedScrollBar(
  parent: HTMLElement,
  views: () => readonly EditorView[],
): { bar: HTMLElement; extension: Extension } {
  const bar = parent.appendChild(element('div', { className: 'diff-scroll-bar', tabIndex: -1 }))
  const track = bar.appendChild(element('div', {}))
  const scrollers = (): HTMLElement[] => [bar, ...views().map((view) => view.scrollDOM)]
  // A scroller that was moved to follow reports it too, and a narrower one would drag the others back.
  const followed = new Map<EventTarget | null, number>()
  const follow = ({ target }: Event): void => {
    const { scrollLeft } = target as HTMLElement
    if (scrollLeft === (followed.get(target) ?? 0)) return
    for (const scroller of scrollers()) {
      scroller.scrollLeft = scrollLeft
      followed.set(scroller, scroller.scrollLeft)
    }
  }
  bar.addEventListener('scroll', follow)
  const measure = {
    key: bar,
    read: (): number => Math.max(...views().map(({ scrollDOM }) => scrollDOM.scrollWidth - scrollDOM.clientWidth)),
    write(overflow: number): void {
      track.style.width = `calc(100% + ${overflow}px)`
    },
  }
  const extension = [
    EditorView.domEventObservers({
      scroll(event, view): void {
        if (event.target === view.scrollDOM) follow(event)
      },
    }),
    EditorView.updateListener.of(({ view, geometryChanged }) => geometryChanged && view.requestMeasure(measure)),
  ]
  return { bar, extension }
}

export function mountSideBySide(
  parent: HTMLElement,
  panes: readonly Pane[],
  configs: readonly EditorStateConfig[],
): Mounted {
  const { bar, extension } = sharedScrollBar(parent, () => [merge.a, merge.b])
  const side = (index: number): EditorStateConfig => ({
    ...configs[index],
    extensions: [configs[index]!.extensions ?? [], extension],
  })
  // CodeMirror would slide and join even the changes that it is given, so it finds none and gets the chunks whole.
  const merge: MergeView = new MergeView({
    a: side(0),
    b: side(1),
    parent,
    gutter: false,
    diffConfig: { override: () => [] },
  })
  const [a, b] = [merge.a.state.doc, merge.b.state.doc]
  merge.chunks = panes[0]!.hunks.map((before, index) => {
    const after = panes[1]!.hunks[index]!
    return new Chunk(
      [],
      startOf(a, before.start),
      startOf(a, before.end),
      startOf(b, after.start),
      startOf(b, after.end),
    )
  })
  parent.append(bar)
  return {
    views: [merge.a, merge.b],
    scroller: merge.dom,
    destroy(): void {
      merge.destroy()
      bar.remove()
    },
  }
}
