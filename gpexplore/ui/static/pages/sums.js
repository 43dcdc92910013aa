// The matrices of one topic. The server does every sum; this shows a cell's arithmetic and lights its sources.

import {element} from "../dom.js"

const HINT = "Point at or tap any number, or reach it with Tab and the arrow keys, to see the arithmetic behind it."
const MOVES = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]}

export function render({model}) {
  const desk = element("div", {className: "desk"})
  desk.innerHTML = `<div class="topics" role="group" aria-label="Topic"></div><div class="grids" tabindex="-1"></div>
    <p class="working" role="status"></p>`
  const [topics, grids, working] = desk.children
  let pointed = null

  function light(name) {
    const cell = [...grids.querySelectorAll("[data-cell]")].find((each) => each.dataset.cell === name)
    const sources = cell?.dataset.sources.split("|") ?? []
    for (const each of grids.querySelectorAll("[data-cell]")) {
      each.classList.toggle("pointed", each === cell)
      each.classList.toggle("source", sources.includes(each.dataset.cell))
    }
    pointed = name
    working.textContent = cell?.dataset.working ?? (model.grids ? HINT : "")
    window.dispatchEvent(new CustomEvent("gp-sources", {detail: sources}))
  }

  function showTopics() {
    if (!topics.children.length) {
      topics.append(...Object.entries(model.topics).map(([name, title]) =>
        element("button", {name, textContent: title, onclick: () => model.send_msg({topic: name})})))
    }
    for (const button of topics.children) button.ariaPressed = button.name === model.topic
  }

  function showGrids() {
    grids.innerHTML = model.grids  // made from the server's own template, of numbers and fixed words
    light(pointed)
  }

  for (const kind of ["pointerover", "focusin"]) {
    grids.addEventListener(kind, ({target}) => target.dataset.working && light(target.dataset.cell))
  }
  grids.addEventListener("keydown", (event) => {
    const [move, cell] = [MOVES[event.key], event.target]
    const next = move && cell.dataset.cell && cell.closest("table").rows[cell.parentElement.rowIndex + move[0]]?.cells[cell.cellIndex + move[1]]
    if (!next?.dataset.cell) return
    event.preventDefault();
    [cell.tabIndex, next.tabIndex] = [-1, 0]
    next.focus()
  })
  for (const [name, show] of [["topic", showTopics], ["grids", showGrids]]) {
    model.on(name, show)
    show()
  }
  model.on("topic", () => { light(null); grids.scrollTop = 0 })
  return desk
}
