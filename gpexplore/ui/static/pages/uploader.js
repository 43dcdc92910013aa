// Drop zones. The files stay in the browser, and the server asks for each piece that it wants.

import {element} from "../dom.js"

const ARROW = '<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M11 16h2V8l3 3 1.4-1.4L12 4 6.6 9.6 8 11l3-3zM5 18h14v2H5z"/></svg>'
// Keyed by a number for each choice of files.
const held = []

// A browser would open a file that just misses its zone, and some do so in place of the page and its uploads.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault())
}

function slot(model, {role, title, hint, optional, several}) {
  const offer = (files, adding = false) => {
    const choice = held.push([...files]) - 1
    model.send_msg({role, choice, adding, files: held[choice].map(({name, size}) => ({name, size}))})
  }
  const chooser = (ariaLabel, adding) => {
    const input = element("input", {type: "file", multiple: several, ariaLabel})
    input.onchange = () => {
      if (input.files.length) offer(input.files, adding)
      input.value = "" // so that a corrected file of the same name counts as a change
    }
    return input
  }
  const input = chooser(`${title} file`, false)
  const add = element("button", {className: "add", ariaLabel: `Add more ${role}`}, "+ Add a file")
  add.onclick = () => chooser("", true).click()
  const caption = element("small")
  const label = element("label", {innerHTML: ARROW}, input, element("b", {}, title), caption)
  const remove = element("button", {ariaLabel: `Remove the ${role}`, title: "Remove", onclick: () => offer([])}, "✕")
  const zone = element("div", {className: optional ? "slot optional" : "slot"}, label, remove, add)
  zone.ondragover = (event) => (event.preventDefault(), zone.classList.add("over"))
  zone.ondragleave = () => zone.classList.remove("over")
  zone.ondrop = (event) => {
    event.preventDefault()
    zone.classList.remove("over")
    if (event.dataTransfer.files.length) offer(event.dataTransfer.files)
  }
  const show = () => {
    const chosen = model.chosen[role]
    caption.textContent = chosen || hint
    zone.classList.toggle("filled", Boolean(chosen))
    remove.hidden = !chosen
    add.hidden = !chosen || !several
  }
  model.on("chosen", show)
  show()
  return zone
}

export function render({model}) {
  model.on("message", async ({request, choice, index, start, stop}) => {
    try {
      model.send_msg({request, piece: await held[choice][index].slice(start, stop).arrayBuffer()})
    } catch {
      model.send_msg({request})
    }
  })
  return element("div", {className: "slots"}, ...model.slots.map((about) => slot(model, about)))
}
