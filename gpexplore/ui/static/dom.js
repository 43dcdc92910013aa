// Small helpers for every script.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

// Where a key leads from `index` among `count` entries; undefined for other keys.
export function stepped(key, index, count) {
  const places = {
    ArrowDown: index + 1, ArrowRight: index + 1, ArrowUp: index - 1, ArrowLeft: index - 1,
    PageDown: index + 10, PageUp: index - 10, Home: 0, End: count - 1,
  }
  return key in places ? Math.max(0, Math.min(count - 1, places[key])) : undefined
}
