// What only the browser can do: copy, open and save files, report clicks on plain HTML, and come back after a lost
// connection. session.py is its other end.

import {element} from "./dom.js"
import {keepHistory} from "./history.js"
import {close} from "./menus.js"

const MAX_SCENARIO_BYTES = 100000

function copy(text) {
  // navigator.clipboard exists only on localhost and https, and a classroom has neither.
  const area = element("textarea", {value: text})
  area.style.cssText = "position: fixed; opacity: 0"
  document.body.append(area)
  area.select()
  const copied = document.execCommand("copy")
  area.remove()
  return copied
}

export function toast(text, seconds = 3) {
  document.querySelector(".gp-toast")?.remove()
  const note = element("div", {className: "gp-toast", role: "status", textContent: text})
  document.body.append(note)
  if (seconds) setTimeout(() => note.remove(), 1000 * seconds + 30 * text.length)
}

function save({name, base64}) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
  const link = element("a", {href: URL.createObjectURL(new Blob([bytes])), download: name})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60000)
}

function chooseScenario(model) {
  const input = element("input", {type: "file", accept: ".toml"})
  input.onchange = async () => {
    const [file] = input.files
    if (file.size > MAX_SCENARIO_BYTES) return toast(`${file.name} is too large to be a scenario file.`)
    model.send_msg({file: file.name, bytes: [...new Uint8Array(await file.arrayBuffer())]})
  }
  input.click()
}

// The address holds the whole view, so loading it again is all that recovery takes.
export async function comeBack() {
  toast("The connection to the server is lost. Trying again…", 0)
  for (;;) {
    // A random wait keeps a whole class from returning in one instant.
    await new Promise((resume) => setTimeout(resume, 1000 + 2000 * Math.random()))
    try {
      // A proxy answers for a server that is still away, with 502.
      const answer = await fetch("static/js/bokeh.min.js", {method: "HEAD", cache: "no-store"})
      if (answer.ok) return location.reload()
    } catch {}
  }
}

export function render({model}) {
  model.on("page_style", () => (document.documentElement.style.cssText = model.page_style))
  model.on("title", () => (document.title = model.title))
  keepHistory(model)

  // The server fades what a change outdates. Until it has heard of the change, the browser must do so itself.
  let [pings, answered] = [0, 0]
  const controls = "[type=range], [role=switch], option, [role=tab], [data-action]"
  for (const type of ["pointerup", "keyup"]) {
    document.addEventListener(type, (event) => {
      if (!event.composedPath().some((node) => node.matches?.(controls))) return
      const ping = ++pings
      setTimeout(() => model.send_msg({ping}), 100)
      setTimeout(() => answered < ping && document.documentElement.classList.add("gp-unheard"), 600)
    }, true)
  }

  model.on("message", (message) => {
    answered = Math.max(answered, message.pong ?? 0)
    if (answered === pings) document.documentElement.classList.remove("gp-unheard")
    if (message.text) toast(message.text)
    if (message.name) save(message)
    if (message.to_top) document.querySelector(".main").scrollTo(0, 0)
  })

  addEventListener("pageshow", (event) => event.persisted && location.reload())

  document.addEventListener("click", (event) => {
    const target = event.composedPath().find((node) => node.matches?.("[data-action], [data-copy], [data-open]"))
    if (!target) return
    const menu = target.closest("[popover]")
    if (menu) close(menu)
    if (target.dataset.action) {
      if (event.detail > 1) return // by a double click's second half, another button may stand in this place
      model.send_msg({action: target.dataset.action})
    } else if (target.dataset.open !== undefined) {
      chooseScenario(model)
    } else {
      const query = location.search.replace(/[?&](theme|projector)=[^&]*/g, "")
      const copied = copy(target.dataset.copy || (model.origin || location.origin) + location.pathname + query)
      toast(copied ? `${target.dataset.copy ? "Text" : "Link"} copied` : "This browser does not allow copying.")
      target.focus()
    }
  })
}
