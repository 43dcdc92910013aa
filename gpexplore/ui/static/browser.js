// What only the browser can do: keep the address bar true, copy, save files, and report clicks on plain HTML.

function copy(text) {
  // navigator.clipboard exists only on localhost and https, and a classroom has neither.
  const area = Object.assign(document.createElement("textarea"), {value: text})
  area.style.cssText = "position: fixed; opacity: 0"
  const focused = document.activeElement
  document.body.append(area)
  area.select()
  const copied = document.execCommand("copy")
  area.remove()
  focused?.focus()
  return copied
}

function toast(text) {
  const note = Object.assign(document.createElement("div"), {className: "gp-toast", role: "status", textContent: text})
  document.body.append(note)
  setTimeout(() => note.remove(), 2500)
}

function save({name, base64}) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob([bytes])), download: name})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60000)
}

export function render({model}) {
  const showAddress = () => history.replaceState(null, "", location.pathname + model.search)
  model.on("search", showAddress)
  showAddress()

  model.on("msg:custom", (message) => (message.base64 === undefined ? toast(message.text) : save(message)))

  document.addEventListener("click", (event) => {
    const target = event.composedPath().find((node) => node.dataset?.action || node.dataset?.copy !== undefined)
    if (!target) return
    target.closest("[popover]")?.hidePopover()
    if (target.dataset.action) {
      model.send_msg(target.dataset.action)
    } else {
      const link = (model.origin || location.origin) + location.pathname + location.search
      toast(copy(target.dataset.copy || link) ? `${target.dataset.copy ? "Text" : "Link"} copied` : "Copying is blocked here")
    }
  })
}
