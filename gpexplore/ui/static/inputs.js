// The sliders, lists, boxes and switches of inputs.py. Each kind returns its element, its control, and how to update them.

import {element} from "./dom.js"

// A slider that starts heavy work acts when it is let go, or has rested this long.
const REST_MILLISECONDS = 600
const PIECE_BYTES = 2 ** 22
const INFO = '<svg viewBox="2 2 20 20" aria-hidden="true"><path fill-rule="evenodd" d="M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z'
  + 'm0 2a7 7 0 1 1 0 14 7 7 0 0 1 0-14zm-1 6v6h2v-6zm0-4v2h2V7z"/></svg>'

const field = (...children) => element("div", {className: "field"}, ...children)

function slider(model, caption) {
  const input = element("input", {type: "range"}), reading = element("b", {ariaHidden: true})
  caption.firstChild.after(reading)
  let resting
  const describe = () => {
    reading.textContent = input.ariaValueText = model.options[input.value]
    input.style.setProperty("--share", `${100 * input.value / input.max}%`)
  }
  const act = () => {
    clearTimeout(resting)
    resting = null
    if (model.options[input.value] !== model.value) model.set(model.options[input.value])
  }
  input.onchange = act
  input.oninput = () => {
    describe()
    clearTimeout(resting)
    if (model.live) act()
    else resting = setTimeout(act, REST_MILLISECONDS)
  }
  return [element("div", {className: "slider"}, caption, input), input, () => {
    input.max = model.options.length - 1
    input.value = model.options.indexOf(model.value)
    describe()
  }]
}

function list() {
  const select = element("select")
  // Some browsers would choose the next entry at once, and so start its work.
  select.onkeydown = (event) => {
    if (event.target !== select || CSS.supports("appearance: base-select") || !select.showPicker) return
    if (!["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return
    event.preventDefault()
    select.showPicker()
  }
  // Entries that stay the same are left alone, as the list may be open.
  const offer = (labels) => {
    if (labels.length === select.length && labels.every((label, place) => label === select[place].value)) return
    select.replaceChildren(...labels.map((label) => new Option(label, label)))
  }
  return [select, offer, element("span", {className: "chosen"})]
}

function select(model, caption) {
  const [select, offer, chosen] = list()
  chosen.ariaHidden = true
  select.onchange = () => model.set((chosen.textContent = select.value))
  return [field(caption, chosen, select), select, () => {
    offer(model.options)
    chosen.textContent = select.value = model.value
  }]
}

// Choosing an entry adds it, or takes it out again.
function several(model, caption) {
  const [select, offer, chosen] = list()
  const toggle = (label) => {
    model.set(model.value.includes(label) ? model.value.filter((other) => other !== label) : [...model.value, label])
    update()
    select.focus()
  }
  const chip = (label) => element("span", {className: "chip"}, element("span", {}, label),
    element("button", {ariaLabel: `Remove ${label}`, disabled: model.disabled, onclick: () => toggle(label)}, "✕"))
  function update() {
    offer(model.options)
    select.selectedIndex = -1
    select.ariaDescription = `Chosen: ${model.value.join(", ") || "none"}`
    for (const option of select) option.classList.toggle("among", model.value.includes(option.value))
    chosen.replaceChildren(...model.value.map(chip))
  }
  select.onchange = () => toggle(select.value)
  return [field(caption, chosen, select), select, update]
}

function text(model, caption) {
  const input = element("input", {onchange: () => model.set(input.value)})
  return [field(caption, input), input, () => Object.assign(input, {value: model.value, placeholder: model.placeholder})]
}

function integer(model, caption) {
  const input = element("input", {type: "number"})
  const update = () => Object.assign(input, {value: model.value, min: model.start ?? "", max: model.end ?? ""})
  input.onchange = () => {
    const within = Math.min(model.end ?? Infinity, Math.max(model.start ?? -Infinity, Math.round(input.valueAsNumber)))
    if (Number.isSafeInteger(within)) model.set(within)
    update() // an emptied box goes back to the value in force
  }
  return [field(caption, input), input, update]
}

function toggle(model, caption) {
  const input = element("input", {type: "checkbox", role: "switch", onchange: () => model.set(input.checked)})
  return [element("div", {className: "switch"}, input, caption), input, () => (input.checked = model.value)]
}

function file(model) {
  const input = element("input", {type: "file", accept: model.suffix, hidden: true})
  input.onchange = async () => {
    const [{name}] = input.files, content = await input.files[0].slice(0, model.most_bytes + 1).arrayBuffer()
    input.value = "" // so that the same file can be opened again
    for (let start = 0, last = false; !last; start += PIECE_BYTES) {
      last = start + PIECE_BYTES >= content.byteLength
      model.send_msg({name, start, last, piece: content.slice(start, start + PIECE_BYTES)})
    }
  }
  const button = element("button", {className: "file", onclick: () => input.click()}, model.label)
  return [element("div", {}, button, input), button, () => {}]
}

const KINDS = {slider, select, several, text, integer, switch: toggle, file}

export function render({model}) {
  const label = element("label", {htmlFor: "control"})
  // meanings.js shows the description of a term.
  const help = element("span", {className: "term", role: "img", ariaLabel: "Help", tabIndex: 0, innerHTML: INFO})
  const [whole, control, update] = KINDS[model.kind](model, element("div", {className: "caption"}, label, help))
  control.id = "control"
  const dress = () => {
    label.textContent = model.label + (model.kind === "slider" ? ":" : "")
    Object.assign(help, {hidden: !model.description}).setAttribute("aria-description", model.description)
    Object.assign(control, {ariaLabel: model.label, disabled: model.disabled, ariaInvalid: model.invalid || null})
    whole.classList.toggle("disabled", model.disabled)
    whole.classList.toggle("wrong", model.invalid)
  }
  for (const name of ["label", "description", "disabled", "invalid"]) model.on(name, dress)
  for (const name of ["value", "options", "disabled"]) model.on(name, update)
  dress()
  update()
  return whole
}
