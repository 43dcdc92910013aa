// What only the browser can do: keep the address bar true, copy, open and save files, report clicks on plain HTML,
// and come back after a lost connection.

const MAX_SCENARIO_BYTES = 100000

function copy(text) {
  // navigator.clipboard exists only on localhost and https, and a classroom has neither.
  const area = Object.assign(document.createElement("textarea"), {value: text})
  area.style.cssText = "position: fixed; opacity: 0"
  document.body.append(area)
  area.select()
  const copied = document.execCommand("copy")
  area.remove()
  return copied
}

function toast(text, seconds = 3) {
  document.querySelector(".gp-toast")?.remove()
  const note = Object.assign(document.createElement("div"), {className: "gp-toast", role: "status", textContent: text})
  document.body.append(note)
  if (seconds) setTimeout(() => note.remove(), 1000 * seconds + 30 * text.length)
}

function save({name, base64}) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob([bytes])), download: name})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60000)
}

function chooseScenario(model) {
  const input = Object.assign(document.createElement("input"), {type: "file", accept: ".toml"})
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

// A click redraws the HTML that holds the button; the keyboard's place moves to the button's successor.
function keepFocus(button) {
  const root = button.getRootNode()
  const observer = new MutationObserver(() => {
    if (document.activeElement === document.body) {
      (root.querySelector(`[data-action="${button.dataset.action}"]`) ?? root.querySelector("button.primary") ?? root.querySelector("button"))?.focus()
    }
  })
  observer.observe(root, {childList: true, subtree: true})
  setTimeout(() => observer.disconnect(), 3000)
}

// Each thing that the user does is one entry of the history: the first new address after it is pushed, and those that
// follow from it, as in a drag, replace that. An entry also holds the other pages' views, for Back and for a reload.
function keepHistory(model) {
  let [turn, acted] = [0, false]
  const recall = (query) => {
    acted = false
    model.send_msg({turn: ++turn, query, memory: history.state})
  }
  const show = () => {
    const {query, memory} = model.place
    if (model.place.turn !== turn) return // an answer to an entry that the user has since left
    const moved = acted && query !== location.search
    if (moved) acted = false
    history[moved ? "pushState" : "replaceState"](memory, "", location.pathname + query)
  }
  for (const type of ["pointerdown", "keydown", "drop"]) {
    document.addEventListener(type, (event) => (acted ||= !event.repeat), true)
  }
  // A screen reader presses a button, or picks from a native list, with neither pointer nor key.
  document.addEventListener("click", (event) => (acted ||= !event.detail), true)
  document.addEventListener("input", (event) => (acted ||= event.composedPath()[0].matches("select")), true)
  addEventListener("popstate", () => recall(location.search))
  model.on("place", show)
  if (history.state) recall(null)
}

export function render({model}) {
  model.on("page_style", () => (document.documentElement.style.cssText = model.page_style))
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
  })

  addEventListener("pageshow", (event) => event.persisted && location.reload())

  document.addEventListener("click", (event) => {
    const target = event.composedPath().find((node) => node.matches?.("[data-action], [data-copy], [data-open]"))
    if (!target) return
    target.closest("[popover]")?.hidePopover()
    if (target.dataset.action) {
      if (event.detail > 1) return // by a double click's second half, another button may stand in this place
      model.send_msg({action: target.dataset.action})
      keepFocus(target)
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
