// Keeps the user's place while the page changes: the focus, how far a table is scrolled, and an open menu.

// Another id or action makes another element, which starts afresh.
const identity = (node) => `${node.nodeName} ${node.id} ${node.dataset?.action}`

function patch(old, fresh) {
  if (!old.attributes) return void (old.data = fresh.data)
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name)
  for (const {name, value} of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value)
  patchChildren(old, fresh)
}

function patchChildren(parent, model) {
  const [olds, freshes] = [[...parent.childNodes], [...model.childNodes]]
  freshes.forEach((fresh, place) => {
    const old = olds[place]
    if (!old) parent.append(fresh)
    else if (identity(old) !== identity(fresh)) old.replaceWith(fresh)
    else if (!old.isEqualNode(fresh)) patch(old, fresh)
  })
  for (const old of olds.slice(freshes.length)) old.remove()
}

// As setting innerHTML, but an element that is still there is changed and not made anew.
export function rewrite(parent, html) {
  const template = document.createElement("template")
  template.innerHTML = html
  patchChildren(parent, template.content)
}

// An element that stays where it is keeps the focus, and a drag that is under way.
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove()
  children.forEach((child, place) => parent.children[place] === child || parent.insertBefore(child, parent.children[place] ?? null))
}

// If `change` takes the focused element away, the focus goes to its successor, or else to the start of its area.
export function keepingFocus(change) {
  let focused = document.activeElement
  const area = focused.closest(".main, .sidebar")
  while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement
  const root = focused.getRootNode()
  change()
  const isUsable = (element) => element && !element.disabled && element.checkVisibility()
  if (root === document || (root.activeElement === focused && isUsable(focused))) return
  const successors = [`[data-action="${focused.dataset.action}"]`, "button.primary", "button"]
    .flatMap((selector) => [...root.querySelectorAll(selector)])
  const next = [focused, ...successors, area].find(isUsable)
  next?.focus({preventScroll: true})
}
