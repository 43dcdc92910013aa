// The editable table of animals. It sends each edit to the server, and lights the cells that sums.js names.

import {element} from "../dom.js"

const count = (n) => [...Array(n).keys()]

export function render({model}) {
  const table = element("table", {className: "herd", ariaLabel: "The animals"})
  const sizes = element("div", {className: "buttons"})
  let [shape, fillers] = ["", []]

  function field(name, control, label, fill) {
    control.ariaLabel = label
    fillers.push(() => fill(control))
    const cell = element("td", {}, control)
    cell.dataset.cell = name
    return cell
  }

  function list(values, send) {
    const options = values.map(([value, text]) => element("option", {value}, text))
    return element("select", {onchange: (event) => send(Number(event.target.value))}, ...options)
  }

  function row(index, n, m) {
    const [number, animal] = [index + 1, () => model.herd.animals[index]]
    const send = (change) => model.send_msg({animal: index, ...change})
    const parents = count(n + 1).map((k) => [k, k || "–"])
    const typed = element("input", {type: "checkbox", onchange: (event) => send({genotyped: event.target.checked})})
    let typing = false
    const record = element("input", {type: "text", inputMode: "decimal"})
    record.oninput = () => { typing = true }
    record.onblur = () => { typing = false }
    record.onchange = () => { typing = false; send({phenotype: record.value}) }
    return element("tr", {}, element("th", {scope: "row"}, number),
      ...["sire", "dam"].map((side) => field(`${side}.${number}`, list(parents, (value) => send({[side]: value})),
        `${side} of animal ${number}`, (control) => { control.value = animal()[side] })),
      field(`typed.${number}`, typed, `Animal ${number} is genotyped`, (control) => { control.checked = animal().genotyped }),
      ...count(m).map((marker) => field(`X.${number}.m${marker + 1}`, list(count(3).map((k) => [k, k]), (call) => send({marker, call})),
        `Call of animal ${number} at m${marker + 1}`,
        (control) => Object.assign(control, {value: animal().calls[marker], disabled: !animal().genotyped}))),
      field(`y.${number}`, record, `Phenotype of animal ${number}`, (control) => {
        // What is being typed stays until it has been sent.
        if (!typing) control.value = animal().phenotype ?? ""
      }))
  }

  const resizers = [["Add an animal", 1, 0], ["Remove an animal", -1, 0], ["Add a marker", 0, 1], ["Remove a marker", 0, -1]]
    .map(([text, n, m]) => element("button", {className: "button", step: [n, m], onclick: () => model.send_msg({grow: [n, m]})}, text))
  const reset = element("button", {className: "button", onclick: () => model.send_msg({reset: true})}, "Undo all edits")
  sizes.append(...resizers, reset)

  function showHerd() {
    const {animals, limits, edited} = model.herd
    if (!animals) return
    const size = [animals.length, animals[0].calls.length]
    if (shape !== String(size)) {
      [shape, fillers] = [String(size), []]
      const heads = ["No.", "Sire", "Dam", "DNA", ...count(size[1]).map((k) => `m${k + 1}`), "y"]
      table.replaceChildren(element("tr", {}, ...heads.map((text) => element("th", {scope: "col"}, text))),
        ...count(size[0]).map((index) => row(index, ...size)))
    }
    for (const fill of fillers) fill()
    for (const button of resizers) button.disabled = size.some((now, k) => now + button.step[k] < limits[k][0] || now + button.step[k] > limits[k][1])
    reset.disabled = !edited
  }

  function light({detail: sources}) {
    for (const cell of table.querySelectorAll("[data-cell]")) cell.classList.toggle("source", sources.includes(cell.dataset.cell))
  }

  window.addEventListener("gp-sources", light)
  model.on("remove", () => window.removeEventListener("gp-sources", light))
  model.on("herd", showHerd)
  showHerd()
  const about = element("p", {className: "reading"}, "Change anything. m1, m2… count the copies of one allele; y is the phenotype.")
  return element("div", {className: "editor"}, element("div", {className: "scroller"}, table), about, sizes)
}
