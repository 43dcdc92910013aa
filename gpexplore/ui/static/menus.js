// The keyboard among the pages' tabs and in menus.

import {stepped} from "./dom.js"

// Within a shadow root, a browser does not give the focus back to the button that opened a popover.
export function close(popover) {
  popover.hidePopover()
  popover.getRootNode().querySelector(`[popovertarget="${popover.id}"]`).focus()
}

document.addEventListener("keydown", (event) => {
  const [button] = event.composedPath(), popover = button.closest?.(":popover-open")
  if (popover && event.key === "Escape") return close(popover)
  if (event.altKey || event.ctrlKey || event.metaKey || !button.matches?.("[role=tab], .menu > button")) return
  const all = [...button.parentElement.children], next = all[stepped(event.key, all.indexOf(button), all.length)]
  if (!next) return
  next.focus()
  event.preventDefault()
})
