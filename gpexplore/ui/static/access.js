// The arrow keys move among the pages' tabs, and among a menu's entries.

import {stepped} from "./dom.js"

document.addEventListener("keydown", (event) => {
  const [button] = event.composedPath()
  if (event.altKey || event.ctrlKey || event.metaKey || !button.matches?.("[role=tab], .menu > button")) return
  const all = [...button.parentElement.children], next = all[stepped(event.key, all.indexOf(button), all.length)]
  if (!next) return
  next.focus()
  event.preventDefault()
})
